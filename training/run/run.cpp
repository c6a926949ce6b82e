#include "training/run/run.h"

#include "base/host/system.h"
#include "nn/file/network_file.h"
#include "training/run/learning_run.h"
#include "training/run/run_settings.h"

namespace shahmat {
namespace {

// A rank but the first: it takes its settings from that one, and writes nothing. Returns whether
// the run goes on with another network.
bool follow(const RunOptions& options, Ranks& ranks, const Notify& notify) {
  const Ranks::Message first = ranks.listen();
  if (first.empty()) return false;
  const Json start = Json::from_cbor(first);
  Settings settings;
  settings.apply_toml(start["settings"].get<std::string>(), "the settings of rank 0");
  const RunConfig config(settings);
  const Network any = options.model ? options.model(0) : random_network(config.shape, 0);
  Replica replica(config, TrainerState::starting_from(any), start["random_state"],
                  hardware_for(config, options, &ranks), notify);
  if (const std::string teacher = start["teacher"]; !teacher.empty()) {
    const Network network = read_network(RunDirectory(options.directory).sources() / teacher);
    replica.window().use_teacher(teaching_evaluator(network, options.compute, notify));
  }
  return replica.follow(options.directory);
}

// A network that takes over begins as after a stop: with a new claim, and its own settings.
RunOutcome through_rungs(RunOptions options, RunInputs::Games games, Ranks* ranks,
                         const std::stop_token& stop, const RunObserver& observer) {
  for (;;) {
    LearningRun run(options, games, stop, observer);
    const std::optional<RunOutcome> outcome =
        games == RunInputs::Games::OwnSelfplay ? run.play_and_learn() : run.learn(ranks);
    if (outcome) {
      run.rate_final_network(*outcome);
      return *outcome;
    }
    if (ranks != nullptr) Replica::begin_anew(*ranks);
    // They are stored now.
    options.settings = {};
    options.init.reset();
  }
}

RunOutcome lead(const RunOptions& options, Ranks* ranks, const std::stop_token& stop,
                const RunObserver& observer) {
  return through_rungs(options, RunInputs::Games::AsGivenOrStored, ranks, stop, observer);
}

}  // namespace

RunOutcome train(const RunOptions& options, const std::stop_token& stop,
                 const RunObserver& observer) {
  return through_rungs(options, RunInputs::Games::OwnSelfplay, nullptr, stop, observer);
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
  const auto make_group = std::bind_front(&TrainingBackend::rank_group, &training_backend());
  Ranks ranks(place, device, make_group, config.learner.lost_rank_seconds, stop);
  RunOptions own = options;
  own.compute.devices = {device};
  own.threads = options.threads.value_or(std::max(1, granted_cores() / place.sharing_cores));
  // Another rank's stop comes from a scheduler, which does not wait.
  own.hurry = ranks.stop_token();
  if (place.rank == 0) return lead(own, &ranks, ranks.stop_token(), observer);
  while (follow(own, ranks, observer.note)) {
  }
  return {RunOutcome::FollowedFirstRank};
}

}  // namespace shahmat
