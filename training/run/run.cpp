#include "training/run/run.h"

#include "base/system.h"
#include "nn/file/network_file.h"
#include "training/run/learning_run.h"
#include "training/run/run_settings.h"

namespace shahmat {
namespace {

// A rank but the first: it takes its settings from that one, and writes nothing.
void follow(const RunOptions& options, Ranks& ranks, const Notify& notify) {
  const Ranks::Message first = ranks.listen();
  if (first.empty()) return;
  const Json start = Json::from_cbor(first);
  Settings settings;
  settings.apply_toml(start["settings"].get<std::string>(), "the settings of rank 0");
  const RunConfig config(settings);
  Replica replica(config, TrainerState::starting_from(random_network(config.shape, 0)),
                  start["random_state"], hardware_for(config, options, &ranks), notify);
  if (const std::string teacher = start["teacher"]; !teacher.empty()) {
    const Network network = read_network(RunDirectory(options.directory).sources() / teacher);
    replica.window().use_teacher(teaching_evaluator(network, options.compute, notify));
  }
  replica.follow(options.directory);
}

RunOutcome lead(const RunOptions& options, Ranks* ranks, const std::stop_token& stop,
                const RunObserver& observer) {
  LearningRun run(options, RunInputs::Games::AsGivenOrStored, stop, observer);
  const RunOutcome outcome = run.learn(ranks);
  run.rate_final_network(outcome);
  return outcome;
}

}  // namespace

RunOutcome train(const RunOptions& options, const std::stop_token& stop,
                 const RunObserver& observer) {
  LearningRun run(options, RunInputs::Games::OwnSelfplay, stop, observer);
  const RunOutcome outcome = run.play_and_learn();
  run.rate_final_network(outcome);
  return outcome;
}

RunOutcome learn(const RunOptions& options, const std::stop_token& stop,
                 const RunObserver& observer) {
  const RunDirectory directory(options.directory);
  const Placement place = placement_from_environment(directory.learners());
  if (place.size == 1) return lead(options, nullptr, stop, observer);

  directory.check_usable();
  const Devices& devices = options.compute.devices;
  const Device device = devices[place.local_rank % devices.size()];
  const RunConfig config(
      resolve_settings(directory.newest_config(), options.settings, device.is_gpu()));
  Ranks ranks(place, device, config.learner.lost_rank_seconds, stop);
  RunOptions own = options;
  own.compute.devices = {device};
  own.threads = options.threads.value_or(std::max(1, granted_cores() / place.sharing_cores));
  // Another rank's stop comes from a scheduler, which does not wait.
  own.hurry = ranks.stop_token();
  if (place.rank == 0) return lead(own, &ranks, ranks.stop_token(), observer);
  follow(own, ranks, observer.note);
  return {RunOutcome::FollowedFirstRank};
}

}  // namespace shahmat
