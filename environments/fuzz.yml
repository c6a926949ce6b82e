# The compiler that tests/fuzz/run uses, with libFuzzer.
channels: [conda-forge]
dependencies:
  - clangxx=22.1.0
  - compiler-rt=22.1.0
