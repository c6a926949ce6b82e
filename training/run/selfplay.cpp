#include "training/run/selfplay.h"

#include <random>

#include "base/error.h"
#include "base/host/system.h"
#include "base/log/log.h"
#include "nn/sources/open_network.h"
#include "rundir/learner_claim.h"
#include "selfplay/worker/outside_knowledge.h"
#include "training/config/rungs.h"
#include "training/run/run_settings.h"

namespace shahmat {
namespace {

// A seed from a config is a run's, and every copy of that config has it.
SettingChoices with_own_seed(SettingChoices choices) {
  std::random_device entropy;
  choices.texts.insert(choices.texts.begin(),
                       concat("run.seed=", uint64_t{entropy()} << 31 ^ entropy()));
  return choices;
}

RunConfig worker_config(const SettingChoices& choices, const std::optional<fs::path>& stored) {
  return RunConfig(seeded(resolve_settings(stored, with_own_seed(choices), false)));
}

// The worker's own choices outrank those of the rung.
RunConfig worker_config(const SettingChoices& choices, const RunDirectory& run,
                        const Architecture& shape) {
  Settings settings =
      settings_with(shape, resolve_settings(run.newest_config(), {}, false), Attempt::all_of(run));
  settings.apply(with_own_seed(choices));
  return RunConfig(seeded(settings));
}

Budget limit_of(const SelfplayJob& job) {
  return {job.settings.minutes.value_or(0),
          static_cast<uint64_t>(job.settings.positions.value_or(0))};
}

Worker worker_for(const fs::path& games, const RunConfig& config, const SelfplayJob& job,
                  const Notify& notify) {
  const uint64_t total = job.games ? *job.games : Selfplayer::kEndless;
  return {games, config.worker, config.seed, job.compute, job.threads, notify, total};
}

}  // namespace

ShiftReport selfplay_with(const std::string& network, const fs::path& out, const SelfplayJob& job,
                          const std::stop_token& stop, const Observer& observer) {
  const RunConfig config = worker_config(job.settings, std::nullopt);
  const Network fixed = open_network(network, observer.note);
  Worker worker = worker_for(out, config, job, observer.note);
  worker.use_network(fixed, network);
  return work_shift(worker, limit_of(job), nullptr, stop, observer);
}

std::optional<ShiftReport> selfplay_for(const RunDirectory& run, const SelfplayJob& job,
                                        const std::stop_token& stop, const Observer& observer) {
  run.check_usable();
  const std::string name = run.root();
  // Bad settings are refused before any wait.
  check_outside_knowledge(worker_config(job.settings, run.newest_config()).worker);
  Observer logged = observer;
  const Notify notify = [&](const std::string& text) { logged.note(text); };

  const Stopwatch waited;
  NetworkFeed networks(run, notify);
  std::optional<PublishedNetwork> first = networks.next();
  if (!first) notify("waiting for a learner to publish the first network of " + name);
  for (; !first; first = networks.next()) {
    if (stop.stop_requested()) return std::nullopt;
    if (limit_of(job).share_spent(waited.seconds(), 0) >= 1)
      throw Error("no learner published a network in ", name);
    sleep_for_seconds(std::clamp(waited.seconds() / 10, 0.2, 5.0));
  }

  const bool has_own_limit = job.settings.minutes || job.settings.positions || job.games;
  if (!has_own_limit && is_finished(run, read_learner_state(run))) {
    notify(name + " is finished");
    return std::nullopt;
  }
  // Each rung has its own settings, and so a worker of its own. One with a limit plays on instead.
  for (PublishedNetwork network = std::move(*first);;) {
    const RunConfig config = worker_config(job.settings, run, network.network.shape);
    Worker worker = worker_for(run.games(), config, job, notify);
    logged = logging_to(run.worker_log(worker.name()), observer);
    RunMembership membership(run, worker, networks,
                             {.ends_with_run = !has_own_limit,
                              .saves_unfinished = !job.games,
                              .pause_minutes = config.worker.pause_minutes,
                              .shape = has_own_limit ? Architecture() : network.network.shape},
                             notify);
    worker.use_network(network.network, network.path.filename());
    ShiftReport report = work_shift(worker, limit_of(job), &membership, stop, logged);
    const std::optional<PublishedNetwork>& next = membership.next_rung();
    if (!next || stop.stop_requested()) return report;
    network = *next;
    notify(concat("the run has gone on to a ", describe(network.network.shape)));
  }
}

}  // namespace shahmat
