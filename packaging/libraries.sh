# shellcheck shell=bash
# Part of ./run: the small libraries, which are all that Shahmat needs besides a compiler, LibTorch
# and CUDA. They come from a pack, or else from conda-forge.

pinned_libraries=(libprotobuf libhwy zstd zlib libarchive cli11 tomlplusplus fmt spdlog nlohmann_json cpp-httplib)
# Theirs in turn, with the C++ runtime, since a host's may be too old for them. Not libgomp or a
# shared OpenSSL, which would hide PyTorch's and the host's.
implied_libraries=(libabseil libzlib bzip2 liblzma libopenssl-static libstdcxx libgcc)
static_openssl=libopenssl-static=3.6.4
needless_files='^(etc|share/(doc|info|licenses))/|/pkgconfig/|^lib/lib(atomic|itm|quadmath)|^lib/libgcc_s.*\.so$'
needless_files+='|^bin/(bsd|bz|bunzip)|^(share/)?man/|^lib/lib(archive|bz2)\.so|^lib/libssl'

library_pins() {
  local name
  for name in "${pinned_libraries[@]}"; do
    grep -o "^  - $name=[^ ]*" "$root/environment.yml" | cut -c 5- ||
      fail 1 "environment.yml has no version of $name"
  done
  echo "$static_openssl"
}

# copy_package NAME PREFIX FOLDER: copies an installed package, with its licence.
copy_package() {
  local name=$1 prefix=$2 folder=$3 records cached licences licence
  records=("$prefix/conda-meta/$name"-[0-9]*.json)
  [[ -f ${records[0]} ]] || fail 1 "conda-forge's packages came without $name"
  sed -n '/^ *"files": \[$/,/^ *\]/s/^ *"\([^"]*\)",\?$/\1/p' "${records[0]}" |
    grep -Ev "$needless_files" | (cd "$prefix" && xargs -d '\n' cp -P --parents -t "$folder") ||
    fail 1 "could not copy the files of $name"
  cached=$(sed -n 's/^ *"extracted_package_dir": "\(.*\)",\?$/\1/p' "${records[0]}")
  licences=$folder/licences/$name
  mkdir -p "$licences"
  for licence in "$cached"/info/licenses/* "$cached"/share/licenses/*/*; do
    [[ ! -e $licence ]] || cp -RL "$licence" "$licences"
  done
  [[ -n $(ls "$licences") ]] || fail 1 "found no licence of $name in $cached"
  basename "${records[0]}" .json >>"$folder/licences/packages.txt"
}

# Named after their versions, so that libraries which a submitted job loads are never replaced.
locate_libraries() {
  local pins
  libraries=$packed/libraries
  [[ ! -d $libraries ]] || return 0
  pins=$(library_pins)
  libraries=$envs/libraries-$(cksum <<<"$pins ${implied_libraries[*]} $needless_files" | cut -d ' ' -f 1)
}

install_libraries() (
  [[ ! -d $libraries ]] || return 0
  local pins name
  mapfile -t pins < <(library_pins)
  scratch=$(mktemp -d "$libraries.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  say "installing the small libraries into $libraries (once)"
  create_env "$scratch/all" "${pins[@]}"
  mkdir "$scratch/chosen"
  for name in "${pinned_libraries[@]}" "${implied_libraries[@]}"; do
    copy_package "$name" "$scratch/all" "$scratch/chosen"
  done
  # Another build folder's command may have been quicker.
  mv -T "$scratch/chosen" "$libraries" || [[ -d $libraries ]]
)
