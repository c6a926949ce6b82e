# What ./run test adds: the runner of the end-to-end tests, and the independent referees.
channels: [conda-forge]
dependencies:
  - python=3.12
  - pytest=8
  - pytest-xdist=3
  - chess=1.11.2
  - zstandard=0.25.0
  - tensorboard=2.20.0
  - setuptools<81 # TensorBoard imports pkg_resources
