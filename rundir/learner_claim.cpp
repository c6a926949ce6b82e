#include "rundir/learner_claim.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/error.h"
#include "base/host/process.h"
#include "base/host/system.h"
#include "base/host/writing.h"
#include "base/stopwatch.h"
#include "rundir/settings_file.h"

namespace shahmat {
namespace {

constexpr std::string_view kStateFile = "state.json";
constexpr double kGraceSeconds = 1;  // for a process that is just starting, or just dying
constexpr double kPollSeconds = 0.02;

Descriptor open_lock(const fs::path& directory) {
  return Descriptor(::open((directory / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
}

// Nothing where the file system has no locks.
std::optional<bool> is_locked(const fs::path& directory) {
  const Descriptor lock = open_lock(directory);
  const Stopwatch waited;
  while (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return std::nullopt;
    if (waited.seconds() > kGraceSeconds) return true;
    sleep_for_seconds(kPollSeconds);
  }
  return false;
}

// Watches for a change, so that the two hosts' clocks need not agree.
bool changes_within(const fs::path& file, const Json& before, double seconds,
                    const std::stop_token& stop) {
  for (const Stopwatch waited; waited.seconds() < seconds; sleep_for_seconds(kPollSeconds)) {
    if (stop.stop_requested()) throw Error("stopped while waiting for the run");
    if (read_heartbeat(file) != before) return true;
  }
  return false;
}

bool is_alive(const fs::path& directory, const Notify& notify, const std::stop_token& stop,
              double lease_seconds) {
  const fs::path file = directory / kStateFile;
  const Json state = read_heartbeat(file);
  if (state.empty()) return changes_within(file, state, kGraceSeconds, stop);
  if (state.value("stopped", false)) return false;
  // File locks can be trusted only under one kernel.
  if (state.value("boot", "unknown") == boot_id()) {
    if (const auto locked = is_locked(directory)) return *locked;
  }
  notify(concat("watching for ", lease_seconds, " s whether the learner on ",
                state.value("host", "?"), " is still alive"));
  return changes_within(file, state, lease_seconds, stop) &&
         !read_heartbeat(file).value("stopped", false);
}

}  // namespace

LearnerClaim::LearnerClaim(RunDirectory run, const Notify& notify, const std::stop_token& stop,
                           double lease_seconds)
    : run_(std::move(run)), number_(highest_number(run_.learners()) + 1) {
  const bool taken =
      number_ > 1 && is_alive(run_.learner(number_ - 1), notify, stop, lease_seconds);
  if (taken || !claim_directory(run_.learner(number_))) {
    const Json state = read_learner_state(run_);
    throw InputError(run_.root().string(), " already has a learner",
                     state.empty() ? ""
                                   : concat(" (process ", state.value("pid", 0), " on ",
                                            state.value("host", "?"), ")"),
                     ": stop it, or use another --run");
  }
  lock_ = open_lock(run_.learner(number_));
  ::flock(lock_.get(), LOCK_EX | LOCK_NB);
  heartbeat_ = std::make_unique<Heartbeat>(run_.learner(number_) / kStateFile);
}

void LearnerClaim::confirm() const {
  heartbeat_->confirm_folder();
  // By listing, because NFS remembers that a name was missing.
  if (highest_number(run_.learners()) > number_)
    throw Error("another learner has taken over ", run_.root().string());
}

fs::path newest_learner_heartbeat(const RunDirectory& run) {
  return run.learner(highest_number(run.learners())) / kStateFile;
}

bool is_finished(const RunDirectory& run, const Json& learner_state) {
  if (!learner_state.value("finished", false)) return false;
  const auto stored = run.newest_config();
  if (!stored || !learner_state.value("budget", Json()).is_object()) return true;
  const Assignments settings = read_stored_settings(*stored);
  return std::ranges::all_of(std::array{"minutes", "positions"}, [&](const char* name) {
    const Assignment* wanted = find_key(settings, concat("run.", name));
    const auto as_json = [](const auto& value) { return Json(value); };
    return learner_state["budget"].value(name, Json()) ==
           (wanted != nullptr ? std::visit(as_json, wanted->value) : Json(0));
  });
}

Json read_learner_state(const RunDirectory& run) {
  uint64_t number = highest_number(run.learners());
  Json newest = read_heartbeat(run.learner(number) / kStateFile);
  // One that gave up before loading the run has nothing to tell.
  for (; number > 1 && !newest.contains("steps"); --number) {
    Json earlier = read_heartbeat(run.learner(number - 1) / kStateFile);
    earlier.update(newest);
    newest = std::move(earlier);
  }
  return newest;
}

}  // namespace shahmat
