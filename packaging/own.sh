# shellcheck shell=bash
# Part of ./run: the variant "own", which builds with the host's compiler, PyTorch and CUDA Toolkit.

is_older() { [[ $1 != "$2" && $(printf '%s\n' "$1" "$2" | sort -V | head -n 1) == "$1" ]]; }
needed_by() { LC_ALL=C readelf --dynamic "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]$/\1/p'; }

find_build_tools() {
  local version
  type -P cmake >/dev/null || fail 1 "needs CMake 3.25 or later on PATH"
  version=$(cmake --version | sed -n '1s/^[^0-9]*//p')
  ! is_older "$version" 3.25 || fail 1 "CMake $version is too old: Shahmat needs 3.25 or later"
  generator=Ninja
  type -P ninja >/dev/null || generator="Unix Makefiles"
  type -P ninja >/dev/null || type -P make >/dev/null || fail 1 "needs ninja or make on PATH"
  compiler=$(type -P "${CXX:-g++}") || fail 1 "found no compiler '${CXX:-g++}': install g++, or name one in CXX"
  compiler=$(realpath -s "$compiler")
  compiler_version=$("$compiler" -dumpversion)
  ! is_older "$compiler_version" 12 ||
    fail 1 "$compiler is version $compiler_version, too old: Shahmat needs g++ 12 or later. Name one in CXX"
}

# Python is asked only where the package is, since importing it takes seconds.
find_libtorch() {
  local wanted=${SHAHMAT_LIBTORCH:-} advice="Set SHAHMAT_LIBTORCH to a Python that has it, or to a LibTorch folder"
  [[ -n $wanted || ! -f $build/.libtorch ]] || wanted=$(<"$build/.libtorch")
  wanted=${wanted:-python3}
  # A link to a virtual environment's Python must not be followed.
  [[ $wanted != */* && ! -d $wanted ]] || wanted=$(realpath -sm -- "$wanted")
  if [[ -d $wanted ]]; then
    libtorch=$wanted
  else
    type -P "$wanted" >/dev/null || fail 1 "found no PyTorch, since there is no program '$wanted'. $advice"
    libtorch=$("$wanted" -c 'import importlib.util, os
print(os.path.dirname(importlib.util.find_spec("torch").origin))' 2>/dev/null </dev/null) ||
      fail 1 "$(type -P "$wanted") has no PyTorch. $advice"
  fi
  local versions=$libtorch/share/cmake/Torch/TorchConfigVersion.cmake
  [[ -f $versions ]] || fail 1 "$libtorch is no LibTorch: it has no share/cmake/Torch. $advice"
  libtorch_version=$(sed -n 's/^set(PACKAGE_VERSION "\(.*\)")/\1/p' "$versions")
  ! is_older "$libtorch_version" 2.10 ||
    fail 1 "PyTorch $libtorch_version in $libtorch is too old: Shahmat needs 2.10 or later"
  [[ -z ${SHAHMAT_LIBTORCH:-} ]] || echo "$wanted" >"$build/.libtorch"
}

find_own_python() {
  python=python3
  [[ ! -f $build/.libtorch ]] || python=$(<"$build/.libtorch")
  [[ ! -d $python ]] || fail 1 "the package needs a Python, but SHAHMAT_LIBTORCH is the folder $python"
  python=$(realpath -s "$(type -P "$python")")
}

# Takes the first toolkit of PyTorch's major version. A LibTorch without CUDA needs none.
find_cuda() {
  local major candidates nvcc others=
  cuda='' cuda_version=''
  [[ -f $libtorch/lib/libc10_cuda.so ]] || return 0
  major=$(needed_by "$libtorch/lib/libc10_cuda.so" | sed -n 's/^libcudart.*\.so\.\([0-9]*\).*/\1/p')
  candidates=("$(type -P nvcc || true)" /usr/local/cuda/bin/nvcc /usr/local/cuda-*/bin/nvcc)
  [[ -z ${CUDA_HOME:-} ]] || candidates=("$CUDA_HOME/bin/nvcc")
  for nvcc in "${candidates[@]}"; do
    [[ -x $nvcc ]] || continue
    cuda_version=$("$nvcc" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p') || continue
    if [[ -z $major || ${cuda_version%%.*} == "$major" ]]; then
      # PyTorch's CMake files look for the toolkit around nvcc, which may be a link or a wrapper.
      nvcc=$(realpath "$nvcc")
      cuda=$("$nvcc" --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ _HERE_=//p') || true
      cuda=$(realpath "${cuda:-${nvcc%/*}}/..")
      return
    fi
    others+=$'\n'"  $nvcc is CUDA $cuda_version"
  done
  [[ -z $others ]] ||
    fail 1 "PyTorch in $libtorch is built for CUDA $major, but$others"$'\n'"Set CUDA_HOME to a CUDA $major Toolkit"
  fail 1 "PyTorch in $libtorch is built for CUDA $major, but there is no nvcc in ${CUDA_HOME:-PATH or /usr/local/cuda}.
  Install the CUDA $major Toolkit, or set CUDA_HOME to it"
}

find_own_toolchain() {
  find_build_tools
  find_libtorch
  find_cuda
  locate_libraries
}

# The cards that are here. With none, as on a login node, every kind that nvcc knows.
cuda_architectures() {
  local known cards card all=()
  known=$("$cuda/bin/nvcc" --list-gpu-code)
  cards=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    grep -E '^[0-9]+\.[0-9]$' | sort -uV) || true
  for card in $cards; do
    grep -qx "sm_${card/./}" <<<"$known" ||
      fail 1 "CUDA $cuda_version in $cuda cannot compile for this host's GPU, of compute capability $card"
  done
  for card in 7.0 7.5 8.0 9.0 10.0 12.0; do
    ! grep -qx "sm_${card/./}" <<<"$known" || all+=("$card")
  done
  paste -s -d ';' <<<"${cards:-$(printf '%s\n' "${all[@]}")+PTX}"
}

# Mismatches that would otherwise show as a page of CMake's output, or as a crash.
check_own_toolchain() {
  local protobuf refusal
  protobuf=$(needed_by "$libtorch/lib/libtorch_cpu.so" | grep '^libprotobuf\.so') || true
  [[ -z $protobuf || -e $libraries/lib/$protobuf ]] ||
    fail 1 "PyTorch in $libtorch loads $protobuf, which cannot share a program with Shahmat's protobuf.
  Use a PyTorch wheel, or another variant"
  [[ -z $cuda ]] || refusal=$("$cuda/bin/nvcc" -ccbin "$compiler" -E -x cu /dev/null 2>&1 >/dev/null) ||
    fail 1 "CUDA $cuda_version does not work with $compiler. Name another compiler in CXX. nvcc says:"$'\n'"$refusal"
}

install_own_app() {
  if [[ ! -d $packed ]]; then
    try_to_build_app "$1"
  elif [[ -d $packed/web-app ]] && ! cmp -s "$packed/web-app/index.html" "$build/web-app/index.html"; then
    rm -rf "$build/web-app"
    cp -R "$packed/web-app" "$build/web-app"
  fi
}

configure_own() {
  local toolchain architectures='' fresh=()
  [[ -z $cuda ]] || architectures=${SHAHMAT_CUDA_ARCHS:-$(cuda_architectures)}
  toolchain=$(printf '%s\n' "$root" "$generator" "$compiler $compiler_version" "$libraries" \
    "$libtorch $libtorch_version" "$cuda $cuda_version" "$(cat "$packed/id" 2>/dev/null)")
  if ! holds "$build/.toolchain" "$toolchain"; then
    check_own_toolchain
    rm -f "$build/.toolchain"
    # Dates do not tell what changed: every pack's files have the same.
    find "$build" -path '*/CMakeFiles/*' \( -name '*.o' -o -name '*.gch' \) -delete
    rm -rf "$build/generated"
    fresh=(--fresh)
  elif holds "$build/.architectures" "$architectures"; then
    return
  fi
  say "configuring for PyTorch $libtorch_version in $libtorch, with $compiler $compiler_version"
  if [[ -n $cuda ]]; then
    say "with CUDA $cuda_version in $cuda, for compute capability $architectures"
  else
    say "this PyTorch has no CUDA, so the program will use no GPU"
  fi
  rm -f "$build/.architectures"
  configure "${fresh[@]}" -G "$generator" --no-warn-unused-cli -DCMAKE_TARGET_MESSAGES=OFF \
    -DSHAHMAT_BUNDLE=ON "-DSHAHMAT_LIBRARIES=$libraries" "-DCMAKE_PREFIX_PATH=$libraries" \
    "-DTorch_DIR=$libtorch/share/cmake/Torch" "-DCaffe2_DIR=$libtorch/share/cmake/Caffe2" \
    "-DCMAKE_CXX_COMPILER=$compiler" ${cuda:+"-DCMAKE_CUDA_HOST_COMPILER=$compiler" \
    "-DCMAKE_CUDA_COMPILER=$cuda/bin/nvcc" "-DCUDA_TOOLKIT_ROOT_DIR=$cuda" "-DTORCH_CUDA_ARCH_LIST=$architectures"}
  echo "$toolchain" >"$build/.toolchain"
  echo "$architectures" >"$build/.architectures"
}
