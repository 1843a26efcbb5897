"""Tokens to trees: spellings, chains of steps, the parser and ellipses. Nothing here knows of MDPs."""
