# Node, which builds and checks the browser app. Nothing else needs it.
channels: [conda-forge]
dependencies:
  - nodejs=24.16.0
