"""The Python interface to the engine."""
