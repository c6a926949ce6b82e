#include "cli/run_setup.h"

#include <fmt/format.h>

#include <random>

#include "base/error.h"
#include "base/system.h"
#include "cli/version.h"
#include "cli/warm_start.h"
#include "training/roles/training_loop.h"

namespace shahmat::cli {
namespace {

constexpr int64_t kNoSeed = -1;

Settings with_flags(Settings settings, const Flags& flags) {
  const int64_t stored_seed = settings.integer("run.seed", kNoSeed, INT64_MAX);
  if (flags.config) settings.apply_preset_or_file(*flags.config);
  for (const std::string& assignment : flags.assignments) settings.apply_assignment(assignment);
  if (flags.minutes || flags.positions) {
    settings.set("run.minutes", flags.minutes.value_or(0), "--minutes");
    settings.set("run.positions", flags.positions.value_or(0), "--positions");
  }
  if (flags.seed) settings.set("run.seed", *flags.seed, "--seed");
  if (settings.integer("run.seed", kNoSeed, INT64_MAX) == kNoSeed) {
    settings.set("run.seed", stored_seed != kNoSeed ? stored_seed : int64_t{std::random_device()()},
                 "the run");
  }
  return settings;
}

// With other targets or losses than its own, a trained network drifts away from its best.
Settings suited_to(const Network& parent, Console& console) {
  constexpr auto kWhatItLearns =
      std::to_array<std::string_view>({"search.", "gumbel.", "puct.", "window.value_lambda",
                                       "learner.value_weight", "learner.moves_left_weight"});
  Settings preset;
  preset.apply_preset_or_file(parent.shape.family->name);
  Settings settings = preset;
  settings.apply_part(parent.provenance.settings, "the settings of --init", kWhatItLearns);
  if (const std::string changes = settings.changes_from(preset); !changes.empty())
    console.note("as for the network of --init, unless you set them: " + changes);
  return settings;
}

}  // namespace

Settings settings_for(const Flags& flags, const RunDirectory& run, Device device,
                      const std::optional<Network>& init, Console& console) {
  if (!init) return resolve_settings(flags, run.newest_config(), device);
  const Settings asked = run.exists() ? resolve_settings(flags, run.newest_config(), device)
                                      : with_flags(suited_to(*init, console), flags);
  Settings settings = asked;
  set_shape(settings, init->shape, "--init");
  const bool is_other_family = asked.text("network.family") != settings.text("network.family");
  for (const std::string& key : settings.keys_changed_from(asked)) {
    if (asked.origin_of(key) == Settings::Origin::User || is_other_family) {
      asked.refuse(is_other_family ? "network.family" : key,
                   concat("but the network of --init is a ", describe(init->shape),
                          ", and keeps its shape. To teach a network of another shape, give it as "
                          "--teacher to learn --data"));
    }
  }
  if (flags.config && !settings.keys_changed_from(asked).empty())
    console.note(concat("the network of --init keeps its shape: ", settings.changes_from(asked)));
  return settings;
}

bool differs_from_stored(const Settings& settings, const RunDirectory& run) {
  const auto stored = run.newest_config();
  return !stored || read_text_file(*stored, 1 << 20) != settings.to_toml();
}

void store_settings(const Settings& settings, const RunDirectory& run, Console& console) {
  std::string changes;
  if (const auto stored = run.newest_config()) {
    Settings before;
    before.apply_stored(*stored);
    changes = settings.changes_from(before);
  }
  const fs::path path = run.next_config();
  write_atomically(path, settings.to_toml());
  if (settings.has_lifted_cap() && settings.number("run.disk_gb", 0, INFINITY) == 0)
    console.note(
        "an earlier release's default run.disk_gb is lifted, so no games are deleted. Set it again "
        "if you want it");
  if (!changes.empty()) console.note(concat("recorded in ", path.string(), ": ", changes));
}

void check_same_shape(const RunDirectory& run, const Architecture& stored,
                      const Architecture& wanted) {
  if (stored == wanted) return;
  Settings before;
  set_shape(before, stored, "the run");
  Settings after = before;
  if (stored.family == wanted.family) set_shape(after, wanted, "the flags");
  after.set("network.family", wanted.family->name, "the flags");
  throw InputError(run.root().string(), " trains a ", describe(stored),
                   " network, which cannot become a ", describe(wanted), " (",
                   after.changes_from(before), "): use another --run");
}

LearnerHardware hardware_for(const RunConfig& config, const Compute& compute, int threads,
                             Ranks* ranks) {
  return {compute.devices[0], config.learner.threads > 0 ? config.learner.threads : threads, ranks};
}

Settings resolve_settings(const Flags& flags, const std::optional<fs::path>& stored,
                          Device device) {
  Settings settings;
  if (stored) {
    settings.apply_stored(*stored);
  } else if (device.is_gpu() && !flags.config) {
    settings.apply_preset_or_file("resnet");
  }
  return with_flags(settings, flags);
}

LearningRun::LearningRun(const Flags& flags, RunInputs::Games games,
                         const std::optional<Compute>& chosen)
    : directory(flags.run),
      compute(chosen ? *chosen : choose_compute(flags, console)),
      threads(flags.threads),
      inputs(flags, directory, games, console),
      settings_(settings_for(flags, directory, compute.devices[0], inputs.init(), console)),
      config(settings_),
      has_settings_to_store_(differs_from_stored(settings_, directory)) {}

void LearningRun::store_settings_once() {
  if (std::exchange(has_settings_to_store_, false)) store_settings(settings_, directory, console);
}

std::optional<Checkpoint> LearningRun::checkpoint_to_go_on_from() {
  if (auto stored = load_newest_checkpoint(directory, console.notifier())) return stored;
  if (const auto& init = inputs.init()) return first_checkpoint(*init, config.seed);
  if (inputs.has_data() || !config.warm_start.is_wanted())
    return first_checkpoint(random_network(config.shape, config.seed), config.seed);
  store_settings_once();
  return warm_start(*this);
}

std::unique_ptr<Learner> LearningRun::start_learner(ShardFeed& feed, int step_threads,
                                                    Ranks* ranks) {
  config.learner.check_ranks(ranks != nullptr ? ranks->place().size : 1);
  catch_stop_signals();
  claim = std::make_unique<LearnerClaim>(directory, console.notifier());
  claim->heartbeat().update({{"program", program_version()}});
  console.log_to(directory.logs() /
                 concat("learner-", RunDirectory::numbered(claim->number()), ".log"));
  const std::optional<Checkpoint> checkpoint = checkpoint_to_go_on_from();
  if (!checkpoint) return nullptr;
  check_same_shape(directory, checkpoint->trainer.shape, config.shape);
  inputs.check_against(*checkpoint);
  inputs.store();
  store_settings_once();
  if (read_learner_state(directory).value("finished", false) && !directory.list_networks().empty())
    extended_from_ = directory.list_networks().front().path;
  if (ranks != nullptr) {
    ranks->tell(Json::to_cbor({{"settings", settings_.to_toml()},
                               {"random_state", checkpoint->random_state},
                               {"teacher", inputs.teacher_file().filename().string()}}));
  }
  LearnerHardware hardware = hardware_for(config, compute, step_threads, ranks);
  hardware.writes_beside = !takes_turns(compute, threads);
  auto learner = std::make_unique<Learner>(directory, config, *claim, *checkpoint, feed, hardware,
                                           console.notifier());

  // A kill can fall between the last step and its network.
  const uint64_t steps = learner->progress().steps;
  if (learner->finished() && learner->progress().published_step == steps &&
      !directory.list_networks().empty()) {
    console.note(directory.root().string() +
                 " is finished: give a larger --minutes or --positions to extend it");
    note_outcome(*learner);
    return nullptr;
  }
  announce(*learner, ranks);
  if (const auto& teacher = inputs.teacher()) {
    learner->use_teacher(
        playing_evaluators(*teacher, compute.first_device_alone(), 1, console.notifier())(),
        teacher->from_zero);
  }
  learner->set_provenance(
      inputs.provenance(settings_, learner->progress().inherited_positions > 0));
  learner->start();
  spent_at_start_ = learner->budget_spent();
  uptime_.restart();
  return learner;
}

void LearningRun::announce(const Learner& learner, const Ranks* ranks) {
  const uint64_t steps = learner.progress().steps;
  console.note(
      concat(steps == 0 ? "starting " : "resuming ", directory.root().string(),
             steps == 0 ? "" : concat(" at step ", steps), ": ", describe(config.shape), " on ",
             describe(compute.devices),
             ranks != nullptr ? concat(", the first of ", ranks->place().size, " ranks") : "",
             ", seed ", config.seed, config.budget.is_set() ? "" : ". Ctrl-C saves and stops"));
  if (learner.is_rewarming()) {
    const uint64_t learned = learner.progress().positions + learner.progress().inherited_positions;
    console.note(concat("the network counts as trained on ",
                        short_count(static_cast<double>(learned)),
                        " positions, so the learning rate rises slowly (learner.rewarm_share)"));
  }
}

std::string LearningRun::time_text(const Learner& learner) const {
  const double spent = learner.budget_spent();
  if (spent <= spent_at_start_) return clock_time(learner.progress().seconds) + " run";
  return clock_time(uptime_.seconds() * (1 - spent) / (spent - spent_at_start_)) + " left";
}

void LearningRun::note_outcome(const Learner& learner, std::string validation) {
  if (const auto& shortage = learner.shortage(); shortage && !learner.finished())
    throw Error("saved and stopped at step ", learner.progress().steps, ", since ", *shortage);
  validation_ = std::move(validation);
  outcome_ = learner.progress();
  finished_ = learner.finished();
}

std::string loss_text(const Learner& learner) {
  const auto& losses = learner.recent_losses();
  return losses ? fmt::format("loss p {:.3f} v {:.3f}", losses->policy, losses->value)
                : "no loss yet";
}

}  // namespace shahmat::cli
