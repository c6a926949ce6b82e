#include "rundir/heartbeat.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "base/host/process.h"
#include "base/host/system.h"
#include "base/host/writing.h"
#include "base/text.h"

namespace shahmat {
namespace {

std::string slurm_job() {
  const std::string array = environment_variable("SLURM_ARRAY_JOB_ID");
  if (array.empty()) return environment_variable("SLURM_JOB_ID");
  return concat(array, '_', environment_variable("SLURM_ARRAY_TASK_ID"));
}

int slurm_restarts() {
  return parse_number<int>(environment_variable("SLURM_RESTART_COUNT")).value_or(0);
}

bool is_like(const Json& value, const Json& example) {
  if (example.is_number()) return value.is_number();
  if (value.type() != example.type()) return false;
  return !example.is_structured() || example.empty() ||
         std::ranges::all_of(value,
                             [&](const Json& item) { return is_like(item, example.front()); });
}

}  // namespace

Heartbeat::Heartbeat(fs::path path, double interval_seconds)
    : path_(std::move(path)),
      state_{{"host", host_name()}, {"boot", boot_id()}, {"pid", getpid()}} {
  if (!slurm_job().empty()) state_.update({{"job", slurm_job()}, {"restarts", slurm_restarts()}});
  write();
  folder_.emplace(path_.parent_path());
  thread_ = std::jthread([this, interval_seconds](const std::stop_token& stop) {
    std::mutex idle;
    std::unique_lock lock(idle);
    const std::chrono::duration<double> interval(interval_seconds);
    while (!wake_.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); }))
      write_if_possible();
  });
}

Heartbeat::~Heartbeat() {
  thread_.request_stop();
  thread_.join();
  stopped_ = true;
  write_if_possible();
}

void Heartbeat::update(const Json& fields) {
  const std::scoped_lock lock(mutex_);
  state_.update(fields);
  since_update_.restart();
}

void Heartbeat::write() {
  const std::scoped_lock lock(mutex_);
  confirm_folder();
  state_["time"] = unix_time();
  state_["seconds_since_update"] = since_update_.seconds();
  state_["stopped"] = stopped_;
  write_atomically(path_, to_text(state_) + '\n', Durability::Volatile);
}

void Heartbeat::write_if_possible() noexcept {
  try {
    write();
  } catch (const std::exception&) {
    return;  // the role's own next write meets the same fault, and reports it
  }
}

Json read_heartbeat(const fs::path& path) {
  Json state = Json::parse(std::ifstream(path), nullptr, false);
  if (!state.is_object()) return Json::object();
  static const Json kExample = Json::parse(R"({
    "host": "", "boot": "", "pid": 0, "job": "", "restarts": 0, "time": 0, "stopped": true,
    "seconds_since_update": 0, "steps": 0, "games": 0, "positions": 0, "minutes": 0, "ranks": 0,
    "finished": true, "behind": true, "unread_shards": 0, "samples_per_second": 0, "shards": 0,
    "damaged_shards": 0, "repeated_games": 0, "skipped_steps": 0, "warnings": [""], "newest": [""],
    "damaged_by_worker": {"": 0}, "network": "", "network_seconds": 0, "idle_seconds": 0,
    "shape": "", "dropped_games": 0, "devices": [{}]})");
  for (const auto& [name, example] : kExample.items()) {
    if (state.contains(name) && !is_like(state[name], example)) state.erase(name);
  }
  return state;
}

bool is_from_an_earlier_start(const Json& heartbeat) {
  return heartbeat.value("job", "none") == slurm_job() &&
         heartbeat.value("restarts", 0) < slurm_restarts();
}

}  // namespace shahmat
