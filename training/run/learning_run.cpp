#include "training/run/learning_run.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/host/system.h"
#include "base/log/log.h"
#include "base/report/figures.h"
#include "base/version/version.h"
#include "nn/host/compute_choice.h"
#include "rundir/life.h"
#include "selfplay/worker/outside_knowledge.h"
#include "training/ladder/takeover.h"
#include "training/rating/tournament.h"
#include "training/roles/training_loop.h"
#include "training/run/run_settings.h"

namespace shahmat {
namespace {

int threads_of(const RunOptions& options) { return options.threads.value_or(granted_cores()); }

}  // namespace

LearnerHardware hardware_for(const RunConfig& config, const RunOptions& options, Ranks* ranks) {
  return {options.compute.devices[0],
          config.learner.threads > 0 ? config.learner.threads : threads_of(options), ranks,
          !takes_turns(options.compute, threads_of(options))};
}

LearningRun::LearningRun(const RunOptions& options, RunInputs::Games games, std::stop_token stop,
                         RunObserver observer)
    : options_(options),
      stop_(std::move(stop)),
      observer_(std::move(observer)),
      directory_(options.directory),
      inputs_(options, games, notify_),
      settings_(seeded(resolve_settings(directory_.newest_config(), options.settings,
                                        options.compute.has_gpu(), inputs_.init(), notify_,
                                        inputs_.has_data()))),
      rung_settings_(settings_),
      config_(settings_),
      has_settings_to_store_(differs_from_stored(settings_, directory_)) {
  check_keeps_shape(directory_, config_.shape);
  check_rungs(settings_);
  if (games == RunInputs::Games::OwnSelfplay) check_outside_knowledge(config_.worker);
  training_backend().check_trains(*config_.shape.family);
}

std::optional<RunOutcome> LearningRun::play_and_learn() {
  // On the CPU the learner needs about a fifth of the time of self-play.
  constexpr int kThreadsPerLearnerThread = 5;
  LearnerHardware hardware = hardware_for(config_, options_, nullptr);
  if (config_.learner.threads == 0)
    hardware.threads = 1 + (hardware.threads - 1) / kThreadsPerLearnerThread;
  RunFeed feed(directory_);
  const auto learner = open_learner(feed, hardware);
  Ladder ladder = ladder_of(*learner, hardware,
                            is_repeatable(options_.compute, threads_of(options_), config_.budget));
  if (!start(*learner, nullptr))
    return ladder.hold_rematch() ? std::nullopt : std::optional(outcome_of(*learner));

  TrainingLoop loop(directory_, config_, *claim_, *learner, ladder, feed, options_.compute,
                    threads_of(options_), notify_);
  const uint64_t earlier_games = learner->progress().games;
  const auto tick = [&] {
    const auto [games, positions_per_second, devices, rating] = loop.figures();
    show(*learner,
         concat(short_count(static_cast<double>(earlier_games + games)), " games | ",
                short_count(positions_per_second), " pos/s"),
         concat(" | Elo ",
                rating ? fmt::format("{:+.0f} at step {}", rating->elo, rating->step) : "?",
                device_text(devices), ladder.progress_text()));
  };
  if (!climb(*learner, ladder, [&] { loop.run(tick); })) return std::nullopt;
  return outcome_of(*learner);
}

std::optional<RunOutcome> LearningRun::learn(Ranks* ranks) {
  const auto feed = inputs_.open_feed(config_.seed, config_.budget.is_set());
  const LearnerHardware hardware = hardware_for(config_, options_, ranks);
  const auto learner = open_learner(*feed, hardware);
  Ladder ladder = ladder_of(*learner, hardware, false);
  // Games that are given do not get better with a larger network.
  const bool climbs = !inputs_.has_data();
  if (!start(*learner, ranks))
    return climbs && ladder.hold_rematch() ? std::nullopt : std::optional(outcome_of(*learner));

  const auto work = [&] {
    for (Stopwatch since_line;
         !learner->must_stop() && !learner->finished() && !ladder.awaits_trial();) {
      const bool waiting = !learner->advance();
      if (!(climbs && ladder.advance(waiting)) && waiting) sleep_for_seconds(0.02);
      if (since_line.lap(0.25)) {
        show(*learner, concat("step ", learner->progress().steps),
             (waiting ? " | waiting for games" : "") + ladder.progress_text());
      }
    }
    ladder.save();
    learner->save();
  };
  if (!climbs) {
    work();
  } else if (!climb(*learner, ladder, work)) {
    return std::nullopt;
  }
  RunOutcome outcome = outcome_of(*learner);
  if (inputs_.has_data() && !learner->must_stop()) {
    outcome.validation = {outcome.progress.steps > 0 ? learner->validate() : std::nullopt,
                          learner->held_out_positions()};
  }
  return outcome;
}

bool LearningRun::climb(Learner& learner, Ladder& ladder, const std::function<void()>& work) {
  for (work(); !learner.must_stop(); work()) {
    if (learner.finished()) return !ladder.hold_rematch();
    if (ladder.hold_trial()) {
      learner.save();  // the match has taken time from the budget
      return false;
    }
  }
  return true;
}

Ladder LearningRun::ladder_of(Learner& learner, const LearnerHardware& hardware, bool repeatable) {
  return {directory_, settings_,
          learner,    claim_->heartbeat(),
          hardware,   {options_.compute, threads_of(options_), observer_, stop_},
          repeatable};
}

Checkpoint LearningRun::checkpoint_to_go_on_from() {
  if (auto stored = load_newest_checkpoint(directory_, notify_)) {
    check_keeps_shape(directory_, config_.shape);
    follow_verdicts(directory_, config_, *stored, notify_);
    return std::move(*stored);
  }
  if (const auto& init = inputs_.init())
    return first_checkpoint(built_on(*init, config_.shape).value_or(*init), config_.seed);
  if (options_.model) return first_checkpoint(options_.model(config_.seed), config_.seed);
  Architecture shape = config_.shape;
  if (!inputs_.has_data() && config_.warm_start.is_wanted()) {
    if (auto adopted = adopt_warm_start(directory_, notify_)) return std::move(*adopted);
    shape = warm_start_shape(config_).value_or(shape);
  }
  return first_checkpoint(random_network(shape, config_.seed), config_.seed);
}

void LearningRun::take_up_rung(const Architecture& shape) {
  const std::vector<Attempt> attempts = Attempt::all_of(directory_);
  is_in_warm_start_ = !inputs_.has_data() && is_in_warm_start(config_, shape, attempts);
  rung_settings_ = settings_with(shape, settings_, attempts);
  config_ = RunConfig(rung_settings_);
  if (shape.family->is_users_code) config_.shape = shape;
}

std::unique_ptr<Learner> LearningRun::open_learner(ShardFeed& feed,
                                                   const LearnerHardware& hardware) {
  Ranks* ranks = hardware.ranks;
  config_.learner.check_ranks(ranks != nullptr ? ranks->place().size : 1);
  claim_ = std::make_unique<LearnerClaim>(directory_, notify_, stop_);
  claim_->heartbeat().update({{"program", program_version()}});
  log_ = directory_.logs() / concat("learner-", RunDirectory::numbered(claim_->number()), ".log");
  static_cast<Observer&>(observer_) = logging_to(log_, observer_);
  const Checkpoint checkpoint = checkpoint_to_go_on_from();
  take_up_rung(checkpoint.trainer.shape);
  inputs_.check_against(checkpoint);
  training_backend().check_resumes(checkpoint.trainer);
  inputs_.store();
  if (has_settings_to_store_) store_settings(settings_, directory_, notify_);
  if (read_learner_state(directory_).value("finished", false) &&
      !directory_.list_networks().empty())
    extended_from_ = directory_.list_networks().front().path;
  if (ranks != nullptr) {
    ranks->tell(Json::to_cbor({{"settings", rung_settings_.to_toml()},
                               {"random_state", checkpoint.random_state},
                               {"teacher", inputs_.teacher_file().filename().string()}}));
  }
  auto learner = std::make_unique<Learner>(directory_, config_, *claim_, checkpoint, feed, hardware,
                                           notify_, stop_);
  if (is_in_warm_start_) learner->suspend_budget();
  return learner;
}

bool LearningRun::start(Learner& learner, const Ranks* ranks) {
  // A kill can fall between the last step and its network.
  const uint64_t steps = learner.progress().steps;
  if (learner.finished() && learner.progress().published_step == steps &&
      !directory_.list_networks().empty()) {
    notify_(directory_.root().string() +
            " is finished: give a larger --minutes or --positions to extend it");
    return false;
  }
  announce(learner, ranks);
  if (const auto& teacher = inputs_.teacher()) {
    learner.use_teacher(teaching_evaluator(*teacher, options_.compute, notify_),
                        teacher->from_zero);
  }
  learner.set_provenance(
      inputs_.provenance(rung_settings_, learner.progress().inherited_positions > 0));
  learner.start();
  spent_at_start_ = learner.budget_spent();
  uptime_.restart();
  return true;
}

void LearningRun::announce(const Learner& learner, const Ranks* ranks) const {
  const uint64_t steps = learner.progress().steps;
  notify_(concat(steps == 0 ? "starting " : "resuming ", directory_.root().string(),
                 steps == 0 ? "" : concat(" at step ", steps), ": ", describe(config_.shape),
                 " on ", backend().describe(options_.compute.devices),
                 ranks != nullptr ? concat(", the first of ", ranks->place().size, " ranks") : "",
                 ", seed ", config_.seed,
                 config_.budget.is_set() ? "" : ". Ctrl-C saves and stops"));
  if (is_in_warm_start_)
    notify_(concat("this is the warm start of a ", describe(RunConfig(settings_).shape)));
  if (learner.is_rewarming()) {
    const uint64_t learned = learner.progress().positions + learner.progress().inherited_positions;
    notify_(concat("the network counts as trained on ", short_count(static_cast<double>(learned)),
                   " positions, so the learning rate rises slowly (learner.rewarm_share)"));
  }
}

void LearningRun::show(const Learner& learner, const std::string& before,
                       const std::string& after) const {
  const double spent = learner.budget_spent();
  const std::string time =
      spent > spent_at_start_
          ? clock_time(uptime_.seconds() * (1 - spent) / (spent - spent_at_start_)) + " left"
          : clock_time(learner.progress().seconds) + " run";
  const auto& losses = learner.recent_losses();
  observer_.progress(concat(
      time, " | ", before, " | ",
      losses ? fmt::format("loss p {:.3f} v {:.3f}", losses->policy, losses->value) : "no loss yet",
      after));
  observer_.learned(learner.progress());
}

RunOutcome LearningRun::outcome_of(const Learner& learner) {
  const LearnerProgress progress = learner.progress();
  const bool finished = learner.finished();
  const auto& shortage = learner.shortage();
  if (shortage && !finished)
    throw Error("saved and stopped at step ", progress.steps, ", since ", *shortage);
  is_short_of_space_ = shortage.has_value();
  logging_to(log_, {}).note(
      concat(finished ? "finished" : "saved and stopped", " at step ", progress.steps));
  return {finished ? RunOutcome::Finished : RunOutcome::Stopped, progress};
}

void LearningRun::rate_final_network(const RunOutcome& outcome) {
  const LearnerProgress& progress = outcome.progress;
  const bool was_stopped = stop_.stop_requested();
  const std::stop_token& stop = was_stopped ? options_.hurry : stop_;
  if (stop.stop_requested() || is_short_of_space_ || config_.rating.time_share == 0 ||
      (progress.steps == 0 && progress.inherited_positions == 0) ||
      Sighting(directory_.rater_heartbeat(), FileClock(directory_.root())).shows_life()) {
    return;
  }
  if (was_stopped) notify_("Saved. Rating the network; Ctrl-C again skips that");
  claim_->heartbeat().update({{"rater_waiting_for", Json()}});

  const int games = config_.rating.final_games();
  const int at_once =
      games_rated_at_once(options_.compute, config_.shape, games, threads_of(options_));
  Tournament tournament(directory_, {.nodes = static_cast<uint64_t>(config_.rating.nodes),
                                     .games = config_.rating.games,
                                     .final_games = games,
                                     .games_at_once = at_once,
                                     .threads = threads_of(options_),
                                     .seed = config_.seed,
                                     .evaluators =
                                         [&](const Network& network) {
                                           return playing_evaluators(
                                               network, options_.compute.first_device_alone(),
                                               at_once, notify_);
                                         },
                                     .observer = observer_,
                                     .stop = stop});
  tournament.rate_final(extended_from_);
  const Ratings ratings = tournament.ratings();
  store_rating_table(directory_, ratings.table(directory_));
  if (const auto rating = ratings.newest(); rating && rating->step == progress.steps)
    MetricsWriter(directory_, claim_->number())
        .write(progress.steps, {{"rating/elo", rating->elo}});
}

}  // namespace shahmat
