"""Terms, numbers, the parametric MDP and the judge. Nothing here knows of LaTeX or files."""
