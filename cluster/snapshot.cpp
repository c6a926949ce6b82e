#include "cluster/snapshot.h"

#include <fmt/format.h>
#include <unistd.h>

#include "base/error.h"
#include "base/host/process.h"
#include "base/host/writing.h"
#include "base/random.h"

namespace shahmat {
namespace {

// Through a link, since Apptainer cannot unpack to a path with a colon or a comma.
constexpr std::string_view kUnpack = R"sh(
type apptainer &>/dev/null || set_up
link=$(mktemp -d) && trap 'rm -r "$link"' EXIT && ln -s "$2" "$link/to" &&
  apptainer --silent build --notest --fix-perms --sandbox "$link/to/$3" "$1")sh";

fs::path snapshots(const RunDirectory& run) { return run.cluster() / "programs"; }

// An installed program finds its libraries at ../lib, and so must its copy.
fs::path libraries_of(const fs::path& program) {
  return program.parent_path().parent_path() / "lib";
}
bool is_installed(const fs::path& program) {
  return program.parent_path().filename() == "bin" && fs::is_directory(libraries_of(program));
}

fs::path folder_for(const RunDirectory& run, const fs::path& original) {
  if (!fs::is_regular_file(original)) throw InputError(original.string(), ": no such file");
  const uint64_t hash = derive_seed(fs::file_size(original),
                                    fs::last_write_time(original).time_since_epoch().count());
  return snapshots(run) / fmt::format("{:016x}", hash);
}

}  // namespace

fs::path snapshot_path(const RunDirectory& run, const fs::path& program) {
  const fs::path folder = folder_for(run, program);
  return (is_installed(program) ? folder / "bin" : folder) / program.filename();
}

void take_snapshot(const RunDirectory& run, const fs::path& program) {
  const fs::path path = snapshot_path(run, program);
  if (!fs::exists(path)) {
    const ByteSource source = naming(program.string(), [&] { return file_source(program); });
    AtomicFile copy(path);
    for (std::string part; !(part = read_up_to(source, 1 << 22)).empty();) copy.write(part);
    copy.commit();
  }
  fs::permissions(path, fs::perms::owner_exec, fs::perm_options::add);
  if (is_installed(program) && !fs::is_symlink(libraries_of(path)))
    fs::create_directory_symlink(libraries_of(program), libraries_of(path));
}

fs::path unpacked_image_path(const RunDirectory& run, const fs::path& image) {
  return fs::is_directory(image) ? image : folder_for(run, image) / "unpacked";
}

void unpack_image(const RunDirectory& run, const fs::path& image, const std::string& setup) {
  const fs::path path = unpacked_image_path(run, image);
  if (fs::is_directory(path)) return;
  const fs::path scratch = path.parent_path() / "unpacking";
  const std::string unfinished = std::to_string(::getpid());
  fs::remove_all(scratch);
  fs::create_directories(scratch);
  const std::string script = concat("set_up() {\n:\n", setup, "\n}\n", kUnpack);
  const ProgramResult result =
      run_program({"bash", "-c", script, "bash", image, scratch, unfinished});
  if (result.succeeded) fs::rename(scratch / unfinished, path);
  fs::remove_all(scratch);
  // There may be a line for every file.
  if (!result.succeeded)
    throw InputError(image.string(),
                     ": could not unpack it: ", trim(result.errors).substr(0, 1000));
}

void remove_snapshots_except(const RunDirectory& run, const fs::path& kept) {
  for (const std::string& name : list_names(snapshots(run))) {
    if (name != *kept.lexically_relative(snapshots(run)).begin())
      fs::remove_all(snapshots(run) / name);
  }
}

}  // namespace shahmat
