channels:
  - conda-forge
  - nodefaults
dependencies:
  - ruff=0.14
  - mypy=1.18
