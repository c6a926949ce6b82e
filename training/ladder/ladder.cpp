#include "training/ladder/ladder.h"

#include <fmt/format.h>

#include <ranges>

#include "base/error.h"

namespace shahmat {
namespace {

std::string result_text(const LadderMatch& match) {
  if (match.games == 0) return "";
  return fmt::format(": it scored {:.1f}% in {} games, at {} nodes against {}", 100 * match.score,
                     match.games, match.nodes, match.predecessor_nodes);
}

}  // namespace

Ladder::Ladder(RunDirectory run, Settings settings, Learner& learner, Heartbeat& heartbeat,
               LearnerHardware hardware, Venue venue, bool repeatable)
    : run_(std::move(run)),
      settings_(std::move(settings)),
      config_(settings_),
      learner_(learner),
      heartbeat_(heartbeat),
      hardware_(std::move(hardware)),
      venue_(std::move(venue)),
      repeatable_(repeatable),
      attempts_(Attempt::all_of(run_)) {
  hardware_.ranks = nullptr;
  if (repeatable && config_.ladder.match == LadderOptions::EqualTime)
    config_.ladder.match = LadderOptions::EqualNodes;
  report();
}

bool Ladder::advance(bool nothing_else) {
  if (!successor_ && std::exchange(positions_at_look_, learner_.progress().positions) !=
                         learner_.progress().positions) {
    look_for_successor();
  }
  if (!successor_ || awaits_trial()) return false;
  if (since_report_.lap(0.5)) report();
  const bool has_turn =
      repeatable_ || seconds_taken_ < config_.ladder.time_share * since_opening_.seconds();
  if (!has_turn && !nothing_else) return false;
  const Stopwatch clock;
  const bool stepped = successor_->learner().advance();
  seconds_taken_ += clock.seconds();
  return stepped;
}

void Ladder::look_for_successor() {
  // Workers without GPUs could not play a deep network's games.
  const bool has_gpu =
      venue_.compute.has_gpu() && (!fs::exists(run_.cluster()) || config_.cluster.worker.gpus > 0);
  const Standing now{learner_.shape(), learner_.progress(), learner_.budget(),
                     learner_.budget_spent(), has_gpu};
  const auto is_wanted = [&](const Attempt& attempt) {
    return !attempt.trial && attempt.predecessor == describe(now.shape) &&
           attempt.folder(run_).exists() &&
           (attempt.rung.empty() ||
            std::ranges::count(rungs_of(config_.ladder, has_gpu), attempt.rung, &Rung::text) > 0);
  };
  if (attempts_.empty() || !is_wanted(attempts_.back())) {
    const std::optional<LessonPlan> plan = next_lesson(settings_, now, attempts_);
    if (!plan) return;
    if (plan->is_too_late) {
      mention_lateness(*plan);
      return;
    }
    create_successor(*plan);
  }
  const Attempt& attempt = attempts_.back();
  const Notify& notify = venue_.observer.note;
  notify(concat("ladder: a ", attempt.network, " learns from the run's games, in ",
                attempt.folder(run_).root().string()));
  successor_ = std::make_unique<Successor>(
      attempt.folder(run_), learner_, hardware_,
      [&](const Network& teacher) { return teaching_evaluator(teacher, venue_.compute, notify); },
      notify, venue_.stop);
  since_opening_.restart();
  seconds_taken_ = 0;
  report();
}

void Ladder::mention_lateness(const LessonPlan& plan) {
  if (std::exchange(has_mentioned_lateness_, true)) return;
  venue_.observer.note(concat("ladder: too little of the budget is left for a ",
                              describe(RunConfig(plan.settings).shape),
                              "; to try it, extend the run to twice its budget"));
}

void Ladder::create_successor(const LessonPlan& plan) {
  const Network present = learner_.network();
  const uint64_t number = highest_number(run_.ladder()) + 1;
  const uint64_t seed = derive_seed(config_.seed, number);
  const Architecture wanted = RunConfig(plan.settings).shape;
  // One that is built on the present network begins where a teacher would lead it.
  const std::optional<Network> built = built_on(present, wanted);
  Checkpoint first = first_checkpoint(built ? *built : random_network(wanted, seed), seed);
  first.progress.rate_share = 1;
  if (built && wanted.family == present.shape.family)
    first.progress.inherited_positions = present.positions + present.inherited_positions;
  Settings settings = plan.settings;
  set_shape(settings, first.trainer.shape, "the ladder");

  const Attempt attempt{number, plan.rung, describe(first.trainer.shape), describe(present.shape)};
  Successor::create(attempt.folder(run_), settings, first,
                    built ? std::nullopt : std::optional(present));
  attempt.store(run_);
  attempts_.push_back(attempt);
  if (!built) {
    venue_.observer.note(concat("ladder: a ", attempt.network, " cannot hold the ",
                                attempt.predecessor, ", so it begins at random"));
  }
}

std::optional<LadderMatch> Ladder::play(const Network& successor,
                                        const Network& predecessor) const {
  const LearnerProgress progress = learner_.progress();
  heartbeat_.update({{"waiting_for", concat("the match of ", describe(successor.shape), " against ",
                                            describe(predecessor.shape))}});
  std::optional<LadderMatch> match = shahmat::hold_trial(
      successor, predecessor, config_, derive_seed(config_.seed, progress.steps), venue_);
  heartbeat_.update({{"waiting_for", Json()}});
  return match;
}

bool Ladder::hold_trial() {
  Attempt& attempt = attempts_.back();
  // The network that a run was asked for needs no match.
  attempt.trial = attempt.rung.empty() ? LadderMatch{.won = true}
                                       : play(successor_->learner().network(), learner_.network());
  if (!attempt.trial) return false;
  attempt.trial->step = learner_.progress().steps;
  attempt.trial->positions = learner_.progress().positions;
  successor_.reset();
  learner_.confirm_claim();
  attempt.store(run_);
  report();
  venue_.observer.note(concat("ladder: the ", attempt.network,
                              attempt.took_over() ? " takes over from the " : " did not beat the ",
                              attempt.predecessor, result_text(*attempt.trial)));
  return attempt.took_over();
}

bool Ladder::hold_rematch() {
  const auto newest_first = attempts_ | std::views::reverse;
  const auto last = std::ranges::find_if(newest_first, &Attempt::took_over);
  const LearnerProgress progress = learner_.progress();
  if (last == newest_first.end() || last->rung.empty() ||
      config_.ladder.match == LadderOptions::Never || last->network != describe(learner_.shape()) ||
      last->last_match().step == progress.steps ||
      !fs::exists(last->predecessor_checkpoint(run_))) {
    return false;
  }
  TrainerState before = read_checkpoint(last->predecessor_checkpoint(run_)).trainer;
  std::optional<LadderMatch> match =
      play(learner_.network(), {before.shape, std::move(before.averaged)});
  if (!match) return false;
  match->step = progress.steps;
  match->positions = progress.positions;
  last->rematch = match;
  learner_.confirm_claim();
  last->store(run_);
  venue_.observer.note(concat("ladder: the final ", last->network,
                              match->won ? " is still stronger than the " : " gives way to the ",
                              last->predecessor, result_text(*match)));
  return !match->won;
}

void Ladder::save() {
  if (successor_) successor_->learner().save();
}

std::string Ladder::progress_text() const {
  if (!successor_) return "";
  return fmt::format(" | next: {} {:.0f}%", attempts_.back().network,
                     100 * successor_->learner().budget_spent());
}

void Ladder::report() {
  heartbeat_.update(
      {{"lesson_share", successor_ ? Json(successor_->learner().budget_spent()) : Json()}});
}

}  // namespace shahmat
