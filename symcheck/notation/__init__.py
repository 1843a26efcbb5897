"""Give trees a meaning: scopes, sorts, definitions and conventions. Nothing here computes a number."""
