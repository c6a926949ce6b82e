# What tests/kernels/run needs besides the cuda13 variant.
channels: [conda-forge]
dependencies:
  - cutlass=4.3.5
  - cuda-version=13.0
  - cuda-cuobjdump
  - cuda-nvdisasm
