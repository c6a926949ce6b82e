#include "selfplay/worker/run_membership.h"

#include "rundir/learner_claim.h"

namespace shahmat {
namespace {

constexpr double kRateSeconds = 30;
constexpr double kSilentLearnerSeconds = 60;

// A run that has had many workers is on a shared file system, whose server they must not swamp.
double heartbeat_interval(const Worker& worker) {
  return worker.number() <= 32 ? Heartbeat::kIntervalSeconds : 10;
}

}  // namespace

RunMembership::RunMembership(RunDirectory run, Worker& worker, NetworkFeed& networks,
                             const Options& options, Notify notify)
    : run_(std::move(run)),
      worker_(worker),
      networks_(networks),
      options_(options),
      notify_(std::move(notify)),
      interval_(heartbeat_interval(worker)),
      heartbeat_(run_.workers() / worker.name(), interval_) {
  if (options.saves_unfinished) unfinished_.emplace(run_, worker, notify_);
}

bool RunMembership::look_at_run() {
  worker_.shards().confirm_directory();
  if (fs::exists(run_.excluded() / worker_.name())) {
    notify_("this worker's games have been excluded, so it ends");
    return false;
  }

  if (auto newest = networks_.next()) {
    if (options_.shape.family != nullptr && newest->network.shape != options_.shape) {
      next_rung_ = std::move(newest);
      return false;
    }
    worker_.use_network(newest->network, newest->path.filename());
  }

  const Json learner = read_learner_state(run_);
  // By this host's stopwatch, so that the clocks need not agree.
  if (const Json beat = learner.value("time", Json()); std::exchange(learner_beat_, beat) != beat)
    since_learner_beat_.restart();
  const double silence = since_learner_beat_.seconds();
  Json waiting_for;
  if (options_.ends_with_run && options_.pause_minutes > 0 &&
      silence > 60 * options_.pause_minutes) {
    waiting_for = "a learner";
  } else if (learner.value("behind", false) && !learner.value("stopped", false) &&
             silence < kSilentLearnerSeconds) {
    waiting_for = "the learner to catch up";
  }
  waiting_for_ = waiting_for;
  held_back_ = !waiting_for.is_null();
  return !options_.ends_with_run || !is_finished(run_, learner);
}

void RunMembership::report() {
  const uint64_t evaluations = worker_.evaluations();
  if (std::exchange(evaluations_, evaluations) != evaluations || held_back_)
    since_evaluation_.restart();
  if (held_back_ || lap_.seconds() >= kRateSeconds) {
    if (!held_back_)
      recent_rate_ = static_cast<double>(evaluations - evaluations_at_lap_) / lap_.seconds();
    evaluations_at_lap_ = evaluations;
    lap_.restart();
  }
  Json state = worker_.state();
  state.update({{"waiting_for", waiting_for_},
                {"evaluations_per_second", recent_rate_},
                {"idle_seconds", since_evaluation_.seconds()}});
  heartbeat_.update(state);
}

bool RunMembership::tick() {
  // Reported first, so that a player that hangs the saving shows as a stall.
  report();
  if (unfinished_ && since_save_.lap(UnfinishedGames::kSaveSeconds) &&
      since_evaluation_.seconds() < UnfinishedGames::kSaveSeconds)
    unfinished_->save();
  return !since_look_.lap(interval_ / 2) || look_at_run();
}

void RunMembership::leave() {
  if (unfinished_) unfinished_->save();
  report();
}

}  // namespace shahmat
