# Added to environment.yml for CUDA 12, which needs NVIDIA driver 525 or later.
channels: [conda-forge]
dependencies:
  - libtorch=2.10.0=cuda129*
  - cuda-version=12.9
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-libraries-dev
  - cuda-nvtx-dev
  - cuda-nvrtc-dev
