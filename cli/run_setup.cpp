#include "cli/run_setup.h"

#include <fmt/format.h>

#include <iostream>
#include <random>

#include "base/error.h"
#include "base/system.h"
#include "cli/networks/open_network.h"
#include "cli/warm_start.h"
#include "rundir/ratings.h"
#include "rundir/status.h"
#include "training/roles/training_loop.h"

namespace shahmat::cli {
namespace {

constexpr int64_t kNoSeed = -1;

}  // namespace

std::optional<Network> initial_network(const Flags& flags, const RunDirectory& run,
                                       Console& console) {
  run.check_usable();
  if (!flags.init) return std::nullopt;
  if (run.list_checkpoints().empty()) return open_network(*flags.init, console.notifier());
  console.note("the run has begun, so it goes on from its checkpoint and not from --init");
  return std::nullopt;
}

Settings settings_for(Flags flags, const RunDirectory& run, Device device,
                      const std::optional<Network>& init) {
  if (init && !flags.config && !run.exists()) flags.config = name_of(init->shape.family);
  Settings settings = resolve_settings(flags, run.newest_config(), device);
  if (init) set_shape(settings, init->shape, "--init");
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
  if (!changes.empty()) console.note(concat("recorded in ", path.string(), ": ", changes));
}

void check_same_shape(const RunDirectory& run, const NetworkShape& stored,
                      const NetworkShape& wanted) {
  if (stored == wanted) return;
  Settings before;
  set_shape(before, stored, "the run");
  Settings after = before;
  if (stored.family == wanted.family) set_shape(after, wanted, "the flags");
  after.set("network.family", std::string(name_of(wanted.family)), "the flags");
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

LearningRun::LearningRun(const Flags& flags, const std::optional<Compute>& chosen)
    : directory(flags.run),
      compute(chosen ? *chosen : choose_compute(flags, console)),
      threads(flags.threads),
      init_(initial_network(flags, directory, console)),
      teacher_(flags.teacher ? std::optional(open_network(*flags.teacher, console.notifier()))
                             : std::nullopt),
      settings_(settings_for(flags, directory, compute.devices[0], init_)),
      config(settings_),
      may_warm_start_(flags.paths.empty()),
      has_settings_to_store_(differs_from_stored(settings_, directory)) {}

void LearningRun::store_settings_once() {
  if (std::exchange(has_settings_to_store_, false)) store_settings(settings_, directory, console);
}

std::optional<Checkpoint> LearningRun::checkpoint_to_go_on_from() {
  if (auto stored = load_newest_checkpoint(directory, console.notifier())) return stored;
  if (init_) return first_checkpoint(*init_, config.seed);
  if (!may_warm_start_ || !config.warm_start.is_wanted())
    return first_checkpoint(random_network(config.shape, config.seed), config.seed);
  store_settings_once();
  return warm_start(*this);
}

std::unique_ptr<Learner> LearningRun::start_learner(ShardFeed& feed, int step_threads,
                                                    Ranks* ranks) {
  config.learner.check_ranks(ranks != nullptr ? ranks->place().size : 1);
  catch_stop_signals();
  claim = std::make_unique<LearnerClaim>(directory, console.notifier());
  console.log_to(directory.logs() /
                 concat("learner-", RunDirectory::numbered(claim->number()), ".log"));
  const std::optional<Checkpoint> checkpoint = checkpoint_to_go_on_from();
  if (!checkpoint) return nullptr;
  check_same_shape(directory, checkpoint->trainer.shape, config.shape);
  store_settings_once();
  if (ranks != nullptr) {
    ranks->tell(Json::to_cbor(
        {{"settings", settings_.to_toml()}, {"random_state", checkpoint->random_state}}));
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
  console.note(
      concat(steps == 0 ? "starting " : "resuming ", directory.root().string(),
             steps == 0 ? "" : concat(" at step ", steps), ": ", describe(config.shape), " on ",
             describe(compute.devices),
             ranks != nullptr ? concat(", the first of ", ranks->place().size, " ranks") : "",
             ", seed ", config.seed, config.budget.is_set() ? "" : ". Ctrl-C saves and stops"));
  if (teacher_) {
    learner->use_teacher(
        playing_evaluators(*teacher_, compute.first_device_alone(), 1, console.notifier())(),
        teacher_->from_zero);
  }
  learner->start();
  spent_at_start_ = learner->budget_spent();
  uptime_.restart();
  return learner;
}

std::string LearningRun::time_text(const Learner& learner) const {
  const double spent = learner.budget_spent();
  if (spent <= spent_at_start_) return clock_time(learner.progress().seconds) + " run";
  return clock_time(uptime_.seconds() * (1 - spent) / (spent - spent_at_start_)) + " left";
}

void LearningRun::note_outcome(const Learner& learner, std::string validation) {
  validation_ = std::move(validation);
  outcome_ = learner.progress();
  finished_ = learner.finished();
}

void LearningRun::print_summary() {
  console.end_progress();
  if (!outcome_) {
    std::cout << "Saved and stopped in the warm start.\nGo on:     the same command\n";
    return;
  }
  const LearnerProgress& progress = *outcome_;
  const std::string run = shell_word(directory.root());
  const Json state = read_status(directory);
  const auto total = [&](const char* name, uint64_t learned) {
    return std::max(learned, state[name].get<uint64_t>());
  };
  std::cout << fmt::format("{} after {}: {} games, {} positions, {} steps.\n",
                           finished_ ? "Finished" : "Saved and stopped",
                           clock_time(progress.seconds), total("games", progress.games),
                           total("positions", progress.positions), progress.steps);
  if (progress.steps == 0)
    std::cout << "The network has learned nothing yet: too few games have ended for one step.\n";
  if (const auto ratings = read_ratings(directory); !ratings.empty()) {
    std::cout << fmt::format("Rating:    {:+.0f} +/- {:.0f} Elo over random moves, at step {}\n",
                             ratings.back().elo, ratings.back().margin, ratings.back().step);
  }
  if (!validation_.empty()) std::cout << "Held out:  " << validation_ << '\n';
  std::cout << "Network:   " << directory.list_networks().at(0).path.string() << '\n'
            << "Play it:   " << launcher() << " uci --net " << run
            << "   (a UCI engine, for any chess GUI)\n"
            << "           " << launcher() << " play --run " << run << "   (in a browser)\n"
            << "Test it:   " << launcher() << " match " << run << " random\n"
            << (finished_ ? "Go on:     the same command with a larger budget\n"
                          : "Go on:     the same command\n");
}

std::string loss_text(const Learner& learner) {
  const auto& losses = learner.recent_losses();
  return losses ? fmt::format("loss p {:.3f} v {:.3f}", losses->policy, losses->value)
                : "no loss yet";
}

}  // namespace shahmat::cli
