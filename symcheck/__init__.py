"""Check the derivations in reinforcement-learning notes."""
