#include "training/ladder/lesson_plan.h"

namespace shahmat {
namespace {

// Of a budget: what a warm start may take, after which no successor begins, and of what is then
// left, what its lesson may take.
constexpr double kMostWarmShare = 0.5, kLatestStart = 0.6, kMostLessonShare = 0.5;
// By which the run's positions grow between two matches, and between two of one rung.
constexpr double kGrowthBetweenMatches = 1.25, kGrowthBeforeRetry = 2;
// Enough to mix some tens of shards, which then make way for others.
constexpr int64_t kLessonWindow = 2'000'000;

using Changes = std::map<std::string, SettingValue>;

Settings as_lesson(Settings settings, const Budget& budget, Changes changes = {}) {
  changes.insert({{"run.minutes", budget.minutes},
                  {"run.positions", static_cast<int64_t>(budget.positions)},
                  {"run.disk_gb", 0.0},
                  {"window.initial", kLessonWindow},
                  {"window.max", kLessonWindow},
                  {"window.revisits", int64_t{0}},
                  {"learner.reuse", 1.0},
                  {"learner.publish_steps", int64_t{500}},
                  {"ladder.rungs", std::string("none")},
                  {"warm_start.sparse_minutes", 0.0},
                  {"warm_start.learn_minutes", 0.0}});
  for (const auto& [key, value] : changes) settings.set({key, value, "the ladder"});
  return settings;
}

std::optional<LessonPlan> warm_lesson(const Settings& run, const RunConfig& config,
                                      const Standing& now) {
  constexpr double kLeastMinutes = 0.01;
  const WarmStartOptions& warm = config.warm_start;
  const double wanted = warm.sparse_minutes + warm.learn_minutes;
  const double allowed = kMostWarmShare * now.budget.minutes;
  const double share = allowed > 0 && allowed < wanted ? allowed / wanted : 1;
  if (now.progress.seconds < 60 * share * warm.sparse_minutes) return std::nullopt;
  return LessonPlan{
      "",
      as_lesson(run, {.minutes = std::max(kLeastMinutes, share * warm.learn_minutes)},
                {{"learner.reuse", warm.reuse}, {"learner.learning_rate", warm.learning_rate}})};
}

// Deep networks come after all sparse ones.
std::pair<bool, size_t> stature_of(const Architecture& shape) {
  size_t weights = 0;
  for (const TensorSpec& tensor : tensor_layout(shape))
    weights += tensor.is_learned() ? tensor.size() : 0;
  return {shape.family->advice.slow, weights};
}

uint64_t earliest_start(const Rung& rung, std::span<const Attempt> attempts) {
  auto start = static_cast<double>(rung.start);
  for (const Attempt& attempt : attempts) {
    if (!attempt.trial) continue;
    const LadderMatch last = attempt.gave_way() ? attempt.last_match() : *attempt.trial;
    const double growth = attempt.rung == rung.text ? kGrowthBeforeRetry : kGrowthBetweenMatches;
    // One that gave way at the end of a budget may be tried again as soon as there is more.
    start =
        std::max(start, static_cast<double>(last.positions) * (attempt.gave_way() ? 1 : growth));
  }
  return static_cast<uint64_t>(start);
}

// Those above the last that has taken over.
std::span<const Rung> rungs_ahead(std::span<const Rung> rungs, std::span<const Attempt> attempts) {
  for (const Attempt& attempt : attempts) {
    const auto found = std::ranges::find(rungs, attempt.rung, &Rung::text);
    if (found != rungs.end() && attempt.took_over() && !attempt.gave_way())
      rungs = {found + 1, rungs.end()};
  }
  return rungs;
}

Budget lesson_budget(const RunConfig& config, const Standing& now) {
  return {kMostLessonShare * (1 - now.budget_spent) * now.budget.minutes,
          std::max<uint64_t>(1, std::llround(config.ladder.lesson_share *
                                             static_cast<double>(now.progress.positions)))};
}

}  // namespace

std::optional<LessonPlan> next_lesson(const Settings& run, const Standing& now,
                                      std::span<const Attempt> attempts) {
  if (now.progress.steps == 0) return std::nullopt;
  const RunConfig config(run);
  if (is_in_warm_start(config, now.shape, attempts)) return warm_lesson(run, config, now);
  const std::vector<Rung> rungs = rungs_of(config.ladder, now.has_gpu);
  for (const Rung& rung : rungs_ahead(rungs, attempts)) {
    if (now.progress.positions < earliest_start(rung, attempts)) continue;
    const Settings settings = settings_on(rung, run);
    const Architecture shape = RunConfig(settings).shape;
    const bool is_a_step = config.ladder.is_automatic() ? stature_of(shape) > stature_of(now.shape)
                                                        : describe(shape) != describe(now.shape);
    if (!is_a_step) continue;
    return LessonPlan{rung.text, as_lesson(settings, lesson_budget(config, now)),
                      now.budget_spent > kLatestStart};
  }
  return std::nullopt;
}

}  // namespace shahmat
