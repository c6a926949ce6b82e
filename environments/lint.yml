# The linters that .ci/run uses.
channels: [conda-forge]
dependencies:
  - clang-tools=22.1.0
  - clang=22.1.0
  - shellcheck=0.11.0
  - ruff=0.16.9
  - mypy=2.3.0
  - chess=1.11.2  # for its types
