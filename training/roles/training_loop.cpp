#include "training/roles/training_loop.h"

#include "base/host/system.h"
#include "base/threads.h"

namespace shahmat {
namespace {

constexpr size_t kMostWaitingShards = 4;
constexpr double kReportSeconds = 0.25;
constexpr double kIdleSeconds = 0.002, kStewardSeconds = 0.01, kRaterIdleSeconds = 0.02;

}  // namespace

TrainingLoop::TrainingLoop(const RunDirectory& run, const RunConfig& config, LearnerClaim& claim,
                           Learner& learner, Ladder& ladder, RunFeed& feed, const Compute& compute,
                           int threads, const Notify& notify)
    : config_(config),
      claim_(claim),
      learner_(learner),
      ladder_(ladder),
      feed_(feed),
      threads_(threads),
      notify_(notify),
      takes_turns_(takes_turns(compute, threads)),
      learner_plays_(!compute.has_gpu()),
      repeatable_(is_repeatable(compute, threads, config.budget)),
      rating_share_(config.rating.time_share * threads),
      worker_(run.games(), config.worker, config.seed, compute, threads, notify),
      worker_heartbeat_(run.workers() / worker_.name()),
      unfinished_(run, worker_, notify),
      networks_(run, notify),
      rater_(run, config, compute, notify) {
  figures_.rating = rater_.latest();
  recorded_rating_ = rater_.latest().value_or(NetworkRating()).network;
}

void TrainingLoop::run(const std::function<void()>& tick) {
  over_ = false;
  take_up_network();
  std::vector<std::function<void()>> roles{[&] { lead(tick); }};
  const auto add_role = [&](std::function<bool()> work, double idle_seconds) {
    roles.emplace_back([this, work = std::move(work), idle_seconds] {
      while (!over_) {
        if (!work()) sleep_for_seconds(idle_seconds);
      }
    });
  };
  if (!takes_turns_) {
    add_role(
        [this] {
          serve_players();
          return false;
        },
        kStewardSeconds);
    add_role([this] { return rate(); }, kRaterIdleSeconds);
  }
  for (int thread = learner_plays_ ? 1 : 0; thread < threads_; ++thread)
    add_role([this, thread] { return play(thread); }, kIdleSeconds);
  run_in_parallel(static_cast<int>(roles.size()), over_, [&](int role) { roles[role](); });

  unfinished_.save();
  report_players();
  record_rating();
  ladder_.save();
  learner_.save();
}

void TrainingLoop::lead(const std::function<void()>& tick) {
  for (Stopwatch since_tick;
       !over_ && !learner_.must_stop() && !learner_.finished() && !ladder_.awaits_trial();) {
    bool busy = learn();
    ladder_.advance(/*nothing_else=*/false);
    if (takes_turns_) {
      serve_players();
      busy = rate() || busy;
    }
    if (!busy && !(learner_plays_ ? play(0) : ladder_.advance(/*nothing_else=*/true)))
      sleep_for_seconds(kIdleSeconds);
    if (since_tick.lap(kReportSeconds)) {
      record_rating();
      tick();
    }
  }
  over_ = true;
}

bool TrainingLoop::learn() {
  const uint64_t shards = worker_.shards().published().shards;
  if (std::exchange(shards_shown_, shards) != shards) feed_.look_at(worker_.name());
  const bool stepped = learner_.advance();
  learner_behind_ = feed_.waiting() >= kMostWaitingShards;
  return stepped;
}

bool TrainingLoop::play(int thread) { return !learner_behind_ && worker_.play(thread) > 0; }

void TrainingLoop::serve_players() {
  if (played_step_ != learner_.step_on_disk()) take_up_network();
  const uint64_t shards = worker_.shards().published().shards;
  if (std::exchange(shards_reported_, shards) != shards) {
    report_players();
    worker_heartbeat_.write();
  }
  if (since_report_.lap(kReportSeconds)) {
    if (!repeatable_) worker_.shards().flush_if_older_than(kShardSeconds);
    report_players();
  }
  if (!repeatable_ && since_save_.lap(UnfinishedGames::kSaveSeconds)) unfinished_.save();
}

void TrainingLoop::take_up_network() {
  played_step_ = learner_.step_on_disk();
  if (const auto newest = networks_.next())
    worker_.use_network(newest->network, newest->path.filename());
}

bool TrainingLoop::rating_is_due() const {
  if (repeatable_) {
    return static_cast<double>(rater_.nodes_spent()) <
           config_.rating.time_share * static_cast<double>(worker_.evaluations());
  }
  return rater_.seconds_spent() < rating_share_ * uptime_.seconds();
}

bool TrainingLoop::rate() {
  const uint64_t step = learner_.step_on_disk();
  rater_has_work_ = step != rated_step_;
  rater_is_playing_ = rater_has_work_ && rating_is_due();
  if (!rater_is_playing_) return false;
  if (!rater_.advance()) rated_step_ = step;
  rating_seconds_ = rater_.seconds_spent();
  const std::scoped_lock lock(figures_mutex_);
  figures_.rating = rater_.latest();
  return true;
}

// On the learner's thread, so that the metrics' steps never go backwards.
void TrainingLoop::record_rating() {
  const std::optional<NetworkRating> rating = figures().rating;
  if (!rating || std::exchange(recorded_rating_, rating->network) == rating->network) return;
  const Resignation::Report resignation = worker_.resignation();
  learner_.metrics().write(learner_.progress().steps,
                           {{"rating/elo", rating->elo},
                            {"rating/seconds", rating_seconds_},
                            {"resign/threshold", std::min(resignation.threshold, 1.0F)},
                            {"resign/error_rate", static_cast<double>(resignation.errors) /
                                                      std::max(resignation.cases, 1)}});
}

void TrainingLoop::report_players() {
  Json state = worker_.state();
  if (learner_behind_) state["waiting_for"] = "the learner to catch up";
  worker_heartbeat_.update(state);
  const char* rater_wait = rater_has_work_ ? "its share of the time" : "a new network";
  claim_.heartbeat().update({{"rater_waiting_for", rater_is_playing_ ? Json() : Json(rater_wait)}});
  if (const uint64_t dropped = worker_.dropped_games(); dropped > 2 * dropped_games_) {
    dropped_games_ = dropped;
    notify_(
        concat("dropped ", dropped, " games so far, in which the network's output was not finite"));
  }
  const std::scoped_lock lock(figures_mutex_);
  figures_.games = worker_.shards().played().games;
  figures_.positions_per_second = worker_.positions_per_second();
  figures_.devices = worker_.devices();
}

TrainingLoop::Figures TrainingLoop::figures() const {
  const std::scoped_lock lock(figures_mutex_);
  return figures_;
}

}  // namespace shahmat
