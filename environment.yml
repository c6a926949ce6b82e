# The compiler and libraries that ./run installs, together with one variant of environments/.
channels: [conda-forge]
dependencies:
  - gxx=14.4.0
  - binutils=2.46.1 # a host may have no ar
  - sysroot_linux-64=2.28 # old enough for RHEL 8 clusters
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - libprotobuf=6.33.5
  - libhwy=1.3.0
  - zstd=1.5.7
  - zlib=1.3.2
  - libarchive=3.8.7=lgpl* # the other build links LZO, which is under the GPL
  - cli11=2.6.2
  - tomlplusplus=3.3.0
  - fmt=12.1.0
  - spdlog=1.17.0
  - nlohmann_json=3.12.0
  - cpp-httplib=0.43.2
  - gtest=1.17.0
  - rapidcheck=2023.4.13
