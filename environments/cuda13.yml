# Added to environment.yml for CUDA 13, which needs NVIDIA driver 580 or later.
channels: [conda-forge]
dependencies:
  - libtorch=2.10.0=cuda130*
  - cuda-version=13.0
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-libraries-dev
  - cuda-nvtx-dev
  - cuda-nvrtc-dev
