# What ./run python adds to one variant, whose LibTorch decides the build of PyTorch.
channels: [conda-forge]
dependencies:
  - python=3.12
  - pytorch=2.10.0
  - numpy=2
  - nanobind=2.12.0
  - onnx=1.21.0
  - onnxscript=0.5.6
  - chess=1.11.2
