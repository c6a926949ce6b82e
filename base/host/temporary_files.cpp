#include "base/host/temporary_files.h"

#include <unistd.h>

#include <csignal>
#include <random>

#include "base/host/process.h"
#include "base/text.h"

namespace shahmat {
namespace {

constexpr std::string_view kTemporaryPrefix = ".shahmat.";
// Far more than hosts' clocks differ by.
constexpr std::chrono::hours kTimeToBeAbandoned(24);

// Equal for the processes that know each other by the same ids.
const std::string& process_table() {
  static const std::string name = [] {
    std::error_code ignored;
    const fs::path container = fs::read_symlink("/proc/self/ns/pid", ignored);
    return concat(std::hash<std::string>()(boot_id() + container.string()));
  }();
  return name;
}

bool is_abandoned(const fs::path& file) {
  const std::string name = file.filename();
  if (!name.starts_with(kTemporaryPrefix)) return false;
  const auto parts = split(std::string_view(name).substr(kTemporaryPrefix.size()), '.');
  const auto writer = parts.size() == 4 ? parse_number<pid_t>(parts[1]) : std::nullopt;
  if (!writer || parts[3] != "tmp") return false;
  if (parts[0] == process_table()) return ::kill(*writer, 0) != 0 && errno == ESRCH;
  std::error_code gone;
  const auto written = fs::last_write_time(file, gone);
  return !gone && fs::file_time_type::clock::now() - written > kTimeToBeAbandoned;
}

}  // namespace

fs::path temporary_path_in(const fs::path& directory) {
  return directory / concat(kTemporaryPrefix, process_table(), '.', ::getpid(), '.',
                            std::random_device()(), ".tmp");
}

void remove_abandoned_files(const fs::path& directory) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(directory, ignored)) {
    if (is_abandoned(entry)) fs::remove(entry, ignored);
  }
}

}  // namespace shahmat
