# Added to environment.yml on a machine with no NVIDIA driver.
channels: [conda-forge]
dependencies:
  - libtorch=2.10.0=cpu*
