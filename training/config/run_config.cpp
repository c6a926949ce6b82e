#include "training/config/run_config.h"

#include <algorithm>

#include "base/error.h"
#include "engine/notation/fen.h"
#include "nn/families/registry.h"

namespace shahmat {
namespace {

constexpr int64_t kVeryMany = int64_t{1} << 50;

int whole(const Settings& settings, const std::string& key, int least, int most) {
  return static_cast<int>(settings.integer(key, least, most));
}

float real(const Settings& settings, const std::string& key, double least, double most) {
  return static_cast<float>(settings.number(key, least, most));
}

uint64_t amount(const Settings& settings, const std::string& key, int64_t least,
                int64_t most = kVeryMany) {
  return settings.integer(key, least, most);
}

Architecture read_shape(const Settings& settings) {
  const Family& family = *find_family(settings.choice("network.family", {"sparse", "resnet"}));
  Architecture::Values values;
  for (const Family::Setting& setting : family.settings) {
    const std::string key = "network." + setting.name;
    values[setting.name] =
        setting.choices.empty()
            ? whole(settings, key, setting.step > 1 ? 1 : setting.least, setting.most)
            : static_cast<int>(settings.choice(key, {"relu", "mish"}) == "mish");
  }
  try {
    return Architecture(family, values);
  } catch (const InputError& error) {
    settings.refuse("network.width", error.what());
  }
}

std::optional<Position> read_start(const Settings& settings) {
  const std::string fen = settings.text("selfplay.start_fen");
  if (fen.empty()) return std::nullopt;
  try {
    const Position start = parse_fen(fen);
    if (Game(start).ending() != Ending::None) throw InputError("the game is over there");
    return start;
  } catch (const InputError& error) {
    settings.refuse("selfplay.start_fen", error.what());
  }
}

SelfplayOptions read_selfplay(const Settings& settings) {
  const std::string root = settings.choice("search.root", {"gumbel", "puct"});
  return {.root = root == "gumbel" ? RootKind::Gumbel : RootKind::Puct,
          .simulations = whole(settings, "search.simulations", 1, 100000),
          .search = {.exploration = real(settings, "search.exploration", 0, 100),
                     .first_play_reduction = real(settings, "search.first_play_reduction", 0, 10),
                     .value_scale = real(settings, "search.value_scale", 0.5, 1),
                     .minimax_share = real(settings, "search.minimax_share", 0, 1)},
          .gumbel = {.candidates = whole(settings, "gumbel.candidates", 1, kMaxMoves),
                     .visit_offset = real(settings, "gumbel.visit_offset", 0, 1000),
                     .value_weight = real(settings, "gumbel.value_weight", 0, 10),
                     .prior_damping = real(settings, "gumbel.prior_damping", 0, 1),
                     .full_noise_plies = whole(settings, "gumbel.full_noise_plies", 0, 10000),
                     .greed = real(settings, "gumbel.greed", 0, 100)},
          .puct = {.noise_weight = real(settings, "puct.noise_weight", 0, 1),
                   .noise_alpha = real(settings, "puct.noise_alpha", 0.01, 100),
                   .sampled_plies = whole(settings, "puct.sampled_plies", 0, 10000)},
          .random_plies = whole(settings, "selfplay.random_plies", 0, 100),
          .chess960_share = real(settings, "selfplay.chess960_share", 0, 1),
          .max_plies = whole(settings, "selfplay.max_plies", 1, 10000),
          .start = read_start(settings)};
}

}  // namespace

double Budget::share_spent(double seconds_spent, double positions_spent) const {
  const double by_time = minutes > 0 ? seconds_spent / (60 * minutes) : 0;
  const double by_data = positions > 0 ? positions_spent / static_cast<double>(positions) : 0;
  return std::min(1.0, std::max(by_time, by_data));
}

double Schedule::share_allowed(double budget_spent) const {
  const double left = decay_share > 0 ? std::min(1.0, (1 - budget_spent) / decay_share) : 1;
  return std::lerp(final_rate_share, 1.0, left);
}

double Schedule::next_share(double share, double budget_spent, double earlier_steps) const {
  const double rise = rewarm_share > 0 ? 1 / (rewarm_share * (earlier_steps + 1)) : 1;
  return std::min(share + rise, share_allowed(budget_spent));
}

double Schedule::full_rate(uint64_t step, double inherited_steps) const {
  const double warmth =
      std::min(1.0, static_cast<double>(step + 1) / static_cast<double>(warmup_steps + 1));
  // A long run has more to remember, and each noisy batch should move it less.
  const double all_steps = static_cast<double>(step) + inherited_steps;
  const double age = steady_steps > 0 ? all_steps / static_cast<double>(steady_steps) : 1;
  return learning_rate * warmth / std::sqrt(std::max(age, 1.0));
}

void LearnerOptions::check_ranks(int ranks) const {
  if (batch < 2 * accumulation * ranks) {
    throw InputError("a learner.batch of ", batch, " is too small for ", ranks,
                     " ranks with a learner.accumulation of ", accumulation);
  }
}

RunConfig::RunConfig(const Settings& settings)
    : budget{settings.number("run.minutes", 0, 1e8), amount(settings, "run.positions", 0)},
      seed(amount(settings, "run.seed", -1, INT64_MAX)),
      shape(read_shape(settings)),
      selfplay(read_selfplay(settings)),
      selfplay_batch(amount(settings, "selfplay.batch", 1, 16384)),
      selfplay_pause_minutes(settings.number("selfplay.pause_minutes", 0, 1e6)),
      resignation{.enabled = settings.flag("resign.enabled"),
                  .play_out_share = real(settings, "resign.play_out_share", 0.01, 1),
                  .least_threshold = real(settings, "resign.least_threshold", 0.1, 1),
                  .max_error_rate = real(settings, "resign.max_error_rate", 0, 1)},
      window{.initial = amount(settings, "window.initial", 1),
             .growth = settings.number("window.growth", 0, 1),
             .max = amount(settings, "window.max", 1),
             .held_out_share = settings.number("window.held_out_share", 0, 0.5),
             .value_lambda = real(settings, "window.value_lambda", 0, 1),
             .teacher_share = real(settings, "window.teacher_share", 0, 1)},
      schedule{.learning_rate = settings.number("learner.learning_rate", 0, 1),
               .warmup_steps = amount(settings, "learner.warmup_steps", 0),
               .decay_share = settings.number("learner.decay_share", 0, 1),
               .final_rate_share = settings.number("learner.final_rate_share", 0, 1),
               .steady_steps = amount(settings, "learner.steady_steps", 0),
               .rewarm_share = settings.number("learner.rewarm_share", 0, 100)},
      trainer{.weight_decay = settings.number("learner.weight_decay", 0, 1),
              .clip_norm = settings.number("learner.clip_norm", 1e-6, 1e9),
              .value_weight = settings.number("learner.value_weight", 0, 1000),
              .moves_left_weight = settings.number("learner.moves_left_weight", 0, 1000),
              .average_decay = settings.number("learner.average_decay", 0, 0.99999),
              .precision = parse_precision(
                  settings.choice("learner.precision", {"auto", "bf16", "fp16", "fp32"})),
              .muon = settings.flag("learner.muon")},
      learner{.batch = amount(settings, "learner.batch", 2, 1 << 17),
              .accumulation = amount(settings, "learner.accumulation", 1,
                                     settings.integer("learner.batch", 2, 1 << 17) / 2),
              .batch_threads = whole(settings, "learner.batch_threads", -1, 64),
              .reuse = settings.number("learner.reuse", 0.01, 1000),
              .augment = settings.flag("learner.augment"),
              .publish_steps = amount(settings, "learner.publish_steps", 1),
              .threads = whole(settings, "learner.threads", 0, 1024),
              .checkpoint_seconds = settings.number("run.checkpoint_seconds", 0, 1e6),
              .disk_bytes = static_cast<uint64_t>(settings.number("run.disk_gb", 0, 1e9) * 1e9),
              .max_backlog_seconds = settings.number("learner.max_backlog_seconds", 0, 1e9),
              .lost_rank_seconds = settings.number("learner.lost_rank_seconds", 1, 1e6)},
      rating{.time_share = settings.number("rating.time_share", 0, 0.5),
             .games = whole(settings, "rating.games", 2, 100000),
             .nodes = whole(settings, "rating.nodes", 1, 1000000)},
      warm_start{.sparse_minutes = settings.number("warm_start.sparse_minutes", 0, 1e6),
                 .learn_minutes = settings.number("warm_start.learn_minutes", 0, 1e6),
                 .reuse = settings.number("warm_start.reuse", 0.01, 1000),
                 .learning_rate = settings.number("warm_start.learning_rate", 0, 1)} {
  if ((warm_start.sparse_minutes > 0) != (warm_start.learn_minutes > 0)) {
    settings.refuse("warm_start.learn_minutes",
                    "it and warm_start.sparse_minutes must both be 0, or both be more");
  }
}

void set_shape(Settings& settings, const Architecture& shape, const std::string& source) {
  settings.set("network.family", shape.family->name, source);
  for (const Family::Setting& setting : shape.family->settings) {
    const int value = shape[setting.name];
    if (setting.choices.empty()) {
      settings.set("network." + setting.name, int64_t{value}, source);
    } else {
      settings.set("network." + setting.name, std::string(setting.choices[value]), source);
    }
  }
}

}  // namespace shahmat
