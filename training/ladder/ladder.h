#pragma once

#include "training/ladder/lesson_plan.h"
#include "training/ladder/successor.h"
#include "training/ladder/trial.h"

namespace shahmat {

// Grows a run: when a larger network is due it has that one learn, a step at a time on the
// learner's thread, and then holds its match. The takeover itself is in takeover.h.
class Ladder {
 public:
  // `settings` are the run's own, and not those of its present rung. If it is `repeatable`, nothing
  // depends on the time.
  Ladder(RunDirectory run, Settings settings, Learner& learner, Heartbeat& heartbeat,
         LearnerHardware hardware, Venue venue, bool repeatable);

  // A step of the successor, if it is its turn or the thread has `nothing_else` to do. Returns
  // whether it took one.
  bool advance(bool nothing_else);
  bool awaits_trial() const { return successor_ && successor_->learner().finished(); }
  // Returns whether the successor is to take over.
  bool hold_trial();
  // For the end of a budget: the last successor meets its predecessor again. Returns whether that
  // one is to come back.
  bool hold_rematch();
  void save();

  // For a progress line; empty without a successor.
  std::string progress_text() const;

 private:
  void look_for_successor();
  void mention_lateness(const LessonPlan& plan);
  void create_successor(const LessonPlan& plan);
  std::optional<LadderMatch> play(const Network& successor, const Network& predecessor) const;
  void report();

  RunDirectory run_;
  Settings settings_;
  RunConfig config_;
  Learner& learner_;
  Heartbeat& heartbeat_;
  LearnerHardware hardware_;
  Venue venue_;
  bool repeatable_;

  std::vector<Attempt> attempts_;
  std::unique_ptr<Successor> successor_;
  std::optional<uint64_t> positions_at_look_;
  bool has_mentioned_lateness_ = false;
  Stopwatch since_opening_, since_report_;
  double seconds_taken_ = 0;  // by the successor, since then
};

}  // namespace shahmat
