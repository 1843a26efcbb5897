"""Author, vary and grade exercises."""
