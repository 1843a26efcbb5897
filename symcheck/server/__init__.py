"""The language server: findings, fixes and meanings in the editor, for text that is not yet saved."""
