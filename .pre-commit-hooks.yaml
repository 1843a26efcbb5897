- id: symcheck
  name: symcheck
  description: Check the derivations in reinforcement-learning notes
  entry: symcheck check --force-exclude
  language: python
  files: (?i)\.(md|markdown|txt|qmd|rmd|mdx|tex|rst|ipynb)$
  require_serial: true
