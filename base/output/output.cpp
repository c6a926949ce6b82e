#include "base/output/output.h"

#include <fcntl.h>
#include <unistd.h>

#include <iostream>

#include "base/error.h"
#include "base/host/writing.h"

namespace shahmat {
namespace {

bool is_terminal(const fs::path& path) {
  return fs::is_character_file(path) &&
         ::isatty(Descriptor(::open(path.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC)).get()) != 0;
}

}  // namespace

Output::Output(const std::optional<std::string>& path, const OutputKind& kind,
               std::span<const fs::path> inputs, std::stop_token stop)
    : stop_(std::move(stop)), path_("standard output"), stream_(&std::cout) {
  const bool is_named = path && *path != "-";
  if (is_named) path_ = checked_destination(*path, kind, inputs);
  if (kind.is_binary && (is_named ? is_terminal(path_) : ::isatty(STDOUT_FILENO) != 0))
    throw InputError("this format is not for a terminal: name a file with --out");
  if (!is_named) return;
  if (is_stream(path_)) {
    device_.open(path_, std::ios::app);
    stream_ = &device_;
    check_stream();
  } else {
    file_.emplace(path_);
  }
}

void Output::write(std::string_view bytes) {
  if (!file_) {
    *stream_ << bytes;
    check_stream();
    return;
  }
  if (stop_.stop_requested()) throw Error("stopped: ", path_.string(), " was not written");
  file_->write(bytes);
}

void Output::finish(Durability durability) {
  write({});
  if (file_) {
    file_->commit(durability);
  } else {
    stream_->flush();
    check_stream();
  }
}

void Output::check_stream() {
  if (!*stream_) throw Error("cannot write to ", path_.string(), ": ", describe_errno());
}

}  // namespace shahmat
