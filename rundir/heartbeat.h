#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "base/files.h"
#include "base/host/pinned_folder.h"
#include "base/report/json.h"
#include "base/stopwatch.h"

namespace shahmat {

// A JSON file in which a role says how it is doing. A thread of its own rewrites it, so that a
// role busy with a long step still shows life.
class Heartbeat {
 public:
  static constexpr double kIntervalSeconds = 2;

  explicit Heartbeat(fs::path path, double interval_seconds = kIntervalSeconds);
  // Writes the file a last time, marked as stopped.
  ~Heartbeat();

  // Merges the fields into what is written next.
  void update(const Json& fields);
  // Throws Error if its folder has been moved or deleted.
  void write();
  void confirm_folder() const {
    if (folder_) folder_->confirm();
  }

 private:
  void write_if_possible() noexcept;

  fs::path path_;
  std::optional<PinnedFolder> folder_;  // from the first write on
  std::mutex mutex_;
  Json state_;
  Stopwatch since_update_;
  bool stopped_ = false;
  std::condition_variable_any wake_;
  std::jthread thread_;
};

// An empty object if the file is missing or unreadable. A field of the wrong type is left out.
Json read_heartbeat(const fs::path& path);

// Whether it is from this process's Slurm job, before a requeue.
bool is_from_an_earlier_start(const Json& heartbeat);

}  // namespace shahmat
