channels:
  - conda-forge
  - nodefaults
dependencies:
  - ruff=0.16.9
  - mypy=2.3.0
