#pragma once

#include "training/config/rungs.h"
#include "training/learner/checkpoint.h"

// Which network is to learn next, and for how long.
namespace shahmat {

struct Standing {
  Architecture shape;  // of the run's present network
  LearnerProgress progress;
  Budget budget;
  double budget_spent = 0;
  bool has_gpu = false;  // for learning and for playing
};

struct LessonPlan {
  std::string rung;   // empty for the run's own network, after a warm start
  Settings settings;  // of the successor's own run
  // To begin within the budget.
  bool is_too_late = false;
};

// Nothing if none is due.
std::optional<LessonPlan> next_lesson(const Settings& run, const Standing& now,
                                      std::span<const Attempt> attempts);

}  // namespace shahmat
