#include "cluster/snapshot.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/random.h"

namespace shahmat {
namespace {

fs::path snapshots(const RunDirectory& run) { return run.cluster() / "programs"; }

// An installed program finds its libraries at ../lib, and so must its copy.
fs::path libraries_of(const fs::path& program) {
  return program.parent_path().parent_path() / "lib";
}
bool is_installed(const fs::path& program) {
  return program.parent_path().filename() == "bin" && fs::is_directory(libraries_of(program));
}

}  // namespace

fs::path snapshot_path(const RunDirectory& run, const fs::path& original) {
  if (fs::is_directory(original)) return original;
  if (!fs::is_regular_file(original)) throw InputError(original.string(), ": no such file");
  const uint64_t hash = derive_seed(fs::file_size(original),
                                    fs::last_write_time(original).time_since_epoch().count());
  const fs::path folder = snapshots(run) / fmt::format("{:016x}", hash);
  return (is_installed(original) ? folder / "bin" : folder) / original.filename();
}

void take_snapshot(const RunDirectory& run, const fs::path& original) {
  if (fs::is_directory(original)) return;
  const fs::path path = snapshot_path(run, original);
  if (!fs::exists(path)) {
    const ByteSource source = naming(original.string(), [&] { return file_source(original); });
    AtomicFile copy(path);
    for (std::string part; !(part = read_up_to(source, 1 << 22)).empty();) copy.write(part);
    copy.commit();
  }
  fs::permissions(path, fs::perms::owner_exec, fs::perm_options::add);
  if (is_installed(original) && !fs::is_symlink(libraries_of(path)))
    fs::create_directory_symlink(libraries_of(original), libraries_of(path));
}

void remove_snapshots_except(const RunDirectory& run, const fs::path& kept) {
  for (const std::string& name : list_names(snapshots(run))) {
    if (name != *kept.lexically_relative(snapshots(run)).begin())
      fs::remove_all(snapshots(run) / name);
  }
}

}  // namespace shahmat
