# shellcheck shell=bash
# Part of ./run: shahmat-engine as one file, for Windows or Arm Linux. The compilers are Debian's,
# and so is the source of the libraries that are linked in.

check_cross_tools() {
  local package missing=()
  type -P apt-get >/dev/null || fail 1 "building the engine for another system needs Debian"
  for package in cmake make dpkg-dev protobuf-compiler "$@"; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} == 0)) || fail 1 "first install its tools: sudo apt install ${missing[*]}"
}

# From the host's own mirrors, with lists of our own, so that it needs no root.
fetch_engine_sources() (
  [[ ! -d $sources ]] || return 0
  say "fetching the source of the engine's libraries into $sources (once)"
  scratch=$(mktemp -d "$sources.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch" || exit
  mkdir -p lists/partial none chosen
  # shellcheck disable=SC2016 # apt's own variables
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Created-By: Packages' 'Origin: Debian' | sort -u >sources.list
  [[ -s sources.list ]] || fail 1 "apt knows no mirror of Debian: run sudo apt update"
  local name apt=(apt-get -qq -o "Dir::Etc::SourceList=$scratch/sources.list"
    -o "Dir::Etc::SourceParts=$scratch/none" -o "Dir::State::Lists=$scratch/lists"
    -o "Dir::Cache=$scratch" -o "APT::Sandbox::User=$(id -un)")
  { "${apt[@]}" update && "${apt[@]}" source protobuf zlib fathom; } >log 2>&1 ||
    fail 1 "apt could not fetch it:"$'\n'"$(tail log)"
  for name in protobuf zlib fathom; do mv "$name"-*/ "chosen/$name"; done
  mv -T chosen "$sources" || [[ -d $sources ]]
)

build_engine() {
  local system triple compiler_suffix='' sources protobuf folder
  take_turns
  case "$*" in
    windows)
      system=Windows triple=x86_64-w64-mingw32 compiler_suffix=-posix
      check_cross_tools g++-mingw-w64-x86-64-posix
      ;;
    arm)
      system=Linux triple=aarch64-linux-gnu
      check_cross_tools g++-aarch64-linux-gnu
      ;;
    *) fail 2 "engine takes windows or arm. ./run build makes the one for this computer" ;;
  esac
  locate_libraries
  install_libraries
  # The source must be of the same version as the compiler of schemas.
  protobuf=$(/usr/bin/protoc --version)
  sources=$envs/engine-sources-${protobuf##* }
  fetch_engine_sources
  folder=$build/shahmat-engine-$1
  build=$build/cross-$1
  mkdir -p "$build"
  PATH=/usr/bin:$PATH
  configure -DSHAHMAT_TORCH=OFF "-DSHAHMAT_ENGINE_SOURCES=$sources" "-DSHAHMAT_LIBRARIES=$libraries" \
    "-DCMAKE_SYSTEM_NAME=$system" "-DCMAKE_SYSTEM_PROCESSOR=${triple%%-*}" \
    "-DCMAKE_C_COMPILER=$triple-gcc$compiler_suffix" "-DCMAKE_CXX_COMPILER=$triple-g++$compiler_suffix" \
    -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF "-DCMAKE_INSTALL_PREFIX=$folder"
  say "building the engine for $1"
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(build_jobs)}" \
    --target shahmat-engine >&2 </dev/null || fail 1 "the build failed"
  cmake --install "$build" --component engine --strip >/dev/null
  echo "$folder"/shahmat-engine*
}
