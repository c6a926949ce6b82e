# What ./run test adds to python.yml: the runner of the end-to-end tests, and the independent referees.
channels: [conda-forge]
dependencies:
  - pytest=8
  - pytest-xdist=3
  - zstandard=0.25.0
  - tensorboard=2.20.0
  - setuptools<81 # TensorBoard imports pkg_resources
  - onnxruntime=1.24.2=*cpu
