# For rattler-build: see docs/installing.md. Its versions follow the environment files.
context:
  version: 0.1.0
  variant: ${{ env.get("SHAHMAT_VARIANT", default="cpu") }}
  cuda: ${{ "13.0" if variant == "cuda13" else "12.9" if variant == "cuda12" else "" }}

package:
  name: shahmat
  version: ${{ version }}

source:
  path: ../..

build:
  string: ${{ variant }}_h${{ hash }}
  script:
    file: build.sh
    env:
      SHAHMAT_VARIANT: ${{ variant }}
      # The build has a home of its own, and npm needs the user's mirror and certificates.
      NPM_CONFIG_USERCONFIG: ${{ env.get("HOME", default="") }}/.npmrc
      NODE_EXTRA_CA_CERTS: ${{ env.get("NODE_EXTRA_CA_CERTS", default="") }}

requirements:
  build:
    - gxx_${{ target_platform }} 14.4.*
    - sysroot_${{ target_platform }} 2.28.*
    - cmake 4.4.*
    - ninja
    - nodejs 24.*
    - if: cuda != ""
      then: [cuda-nvcc, "cuda-version ${{ cuda }}.*"]
  host:
    - if: cuda == ""
      then: libtorch ==2.10.0 cpu*
      else:
        - libtorch ==2.10.0 cuda*
        - cuda-version ${{ cuda }}.*
        - cuda-cudart-dev
        - cuda-libraries-dev
        - cuda-nvtx-dev
        - cuda-nvrtc-dev
    - libprotobuf 6.33.5.*
    - libabseil
    - libhwy 1.3.*
    - zstd 1.5.*
    - zlib 1.3.*
    - libarchive 3.8.* lgpl*
    - bzip2
    - liblzma-devel
    - openssl
    - cli11 2.6.*
    - tomlplusplus 3.3.*
    - fmt 12.1.*
    - spdlog 1.17.*
    - nlohmann_json 3.12.*
    - cpp-httplib 0.43.*
    - python 3.12.*
    - nanobind 2.12.*
  run:
    - python
    - libtorch ==2.10.0 ${{ "cuda*" if cuda != "" else "cpu*" }}
    - tomlplusplus 3.3.*
    - if: x86_64
      then: _x86_64-microarch-level >=2
  ignore_run_exports:
    from_package: [cli11, cpp-httplib, libarchive, nlohmann_json]

tests:
  - script:
      - test "$(shahmat --version | cut -d ' ' -f 1)" = ${{ version }}
      - shahmat match builtin random --games 2 --nodes 100
      - echo uci | shahmat-engine | grep uciok
      - python -m shahmat match builtin random --games 2 --nodes 100

about:
  summary: Learns chess from the rules alone
