# shellcheck shell=bash
# Part of ./run: writes the one file that a host with no network needs. See docs/building.md.

pack_usage="usage: ./run pack --out FILE
Writes the source, the browser app and the small libraries as a gzipped tar archive, for a host that
has CMake, g++, nvcc and PyTorch but no network. There: tar xf FILE && cd shahmat && ./run train"
pack_limit_mib=40

is_pack() { [[ -f $1 && $(tar -tzf - <"$1" 2>/dev/null | head -n 1) == shahmat/packed/id ]]; }

# What git tracks or would offer to add, as it is on disk, less earlier packs.
source_files() {
  local file
  git ls-files -z --cached --deduplicate | while IFS= read -r -d '' file; do
    [[ ! -f $file && ! -L $file ]] || printf '%s\0' "$file"
  done
  git ls-files -z --others --exclude-standard | while IFS= read -r -d '' file; do
    if [[ -f $file || -L $file ]] && ! is_pack "$file"; then
      say "packing $file, which git does not track"
      printf '%s\0' "$file"
    fi
  done
}

# stage_pack FOLDER: lays out what the pack unpacks to.
stage_pack() {
  local id
  mkdir -p "$1/packed"
  (cd "$root" && source_files | xargs -0 cp -P --parents -t "$1") || fail 1 "could not copy the source"
  git -C "$root" describe --always --dirty --abbrev=10 --exclude='*' >"$1/cmake/commit.txt" 2>/dev/null || true
  cp -RP "$libraries" "$1/packed/libraries"
  if [[ -f $build/web-app/index.html ]]; then
    cp -R "$build/web-app" "$1/packed/web-app"
  else
    say "packing no browser app, so play will serve only its API"
  fi
  id=$(cd "$1" && find . -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
  echo "${id%% *}" >"$1/packed/id"
}

# Dated long ago, since a build never settles on a host whose clock is behind its sources.
archive_pack() {
  {
    printf 'shahmat/packed/id\0'
    find shahmat ! -type d ! -path shahmat/packed/id -print0 | LC_ALL=C sort -z
  } | tar --create --null --files-from - --owner 0 --group 0 --numeric-owner --mode u+w,go=u-w \
    --mtime 2000-01-01Z | gzip --no-name
}

pack() {
  local out size
  case $#:${1:-} in
    1:-h | 1:--help) exec echo "$pack_usage" ;;
    1:--out=?*) out=${1#--out=} ;;
    2:--out) out=$2 ;;
  esac
  [[ -n ${out:-} ]] || fail 2 "$pack_usage"
  [[ $out != */ && ! -d $out ]] || fail 2 "--out needs a file's name, and $out names a folder"
  out=$(realpath -m -- "$out")
  [[ -d ${out%/*}/ ]] || fail 2 "there is no folder ${out%/*}"
  [[ ! -e $out ]] || is_pack "$out" || fail 2 "$out exists and is not a pack: it was left as it is"
  [[ -e $root/.git ]] || fail 1 "pack needs a git checkout, to tell the source from other files"
  git -C "$root" rev-parse --git-dir >/dev/null || fail 1 "pack needs git to read $root"

  stage=$(mktemp -d "$build/pack.XXXXXX") unfinished=
  trap 'rm -rf "$stage" ${unfinished:+"$unfinished"}' EXIT
  locate_libraries
  (
    take_turns
    install_libraries
    try_to_build_app build
    stage_pack "$stage/shahmat"
  ) 9>"$build/.lock"

  unfinished=$(mktemp "$out.XXXXXX" 2>/dev/null) || fail 1 "cannot write in ${out%/*}/"
  (cd "$stage" && archive_pack) >"$unfinished" || fail 1 "could not write $out"
  size=$(stat -c %s "$unfinished")
  ((size <= pack_limit_mib << 20)) ||
    fail 1 "the pack would be $(numfmt --to=iec-i --suffix=B "$size"), over its limit of $pack_limit_mib MiB. Its largest files:
$(cd "$stage/shahmat" && find . -path ./packed -prune -o -type f -exec du -h {} + | sort -rh | sed -n 1,5p)"
  chmod '=rw' "$unfinished"
  sync "$unfinished"
  mv -T "$unfinished" "$out"
  say "wrote $out ($(numfmt --to=iec-i --suffix=B --format=%.1f "$size"))"
}
