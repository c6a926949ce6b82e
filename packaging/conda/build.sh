#!/usr/bin/env bash
set -euo pipefail

options=(-DSHAHMAT_APP=ON -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib
  -DSHAHMAT_PYTHON="$PYTHON" -DSHAHMAT_PYTHON_FOLDER="$SP_DIR")
case $SHAHMAT_VARIANT in
  cpu) ;;
  cuda12) options+=("-DTORCH_CUDA_ARCH_LIST=7.0;7.5;8.0;9.0+PTX") ;;
  cuda13) options+=("-DTORCH_CUDA_ARCH_LIST=7.5;8.0;9.0;10.0;12.0+PTX") ;;
  *)
    echo "unknown variant '$SHAHMAT_VARIANT': use cpu, cuda12 or cuda13" >&2
    exit 2
    ;;
esac
# Conda's own flags tune for old processors, and slow the search.
CFLAGS='' CXXFLAGS='' cmake -S . -B build-conda -G Ninja "${options[@]}"
# First, since it is what a missing network stops.
cmake --build build-conda --target browser_app
cmake --build build-conda --parallel "$CPU_COUNT" --target programs python
cmake --install build-conda --prefix "$PREFIX"
cmake --install build-conda --prefix "$PREFIX" --component python
