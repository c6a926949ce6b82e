#pragma once

#include <optional>

#include "engine/search/evaluator.h"

namespace shahmat {

// The constants of the adaptive search, which docs/search.md explains. Bonuses and discounts are
// in doublings.
struct Adaptation {
  // Selection.
  float parent_power = 0.87F;
  float widening = 0.33F;
  float child_power = 1.43F;
  float child_offset = 0.28F;
  float root_boldness = 1.7F;
  float certainty_power = 0.45F;
  float balance_power = 0.68F;
  float lead_reduction = 1.4F;
  float sibling_doubt = 0.24F;
  float choice_weight = 38;

  // Priors.
  float sharpness = 2.3F;
  float flattening = 0.94F;
  float capture_bonus = 2.1F;
  float check_bonus = 1.15F;
  float history_bonus = 1.7F;
  float reply_bonus = 1.7F;
  float follow_up_bonus = 2.2F;

  // Leaves.
  float capture_discount = 2;
  float check_discount = 1.15F;
  float capture_value = 0.11F;
  float transposition_share = 0.75F;
};

// The defaults are those of plain PUCT in play. Values run from -1 to 1.
struct SearchOptions {
  float exploration = 0.8F;
  float first_play_reduction = 0.07F;
  // Shrinks the network's values, so that a proven mate outranks any estimate.
  float value_scale = 0.97F;
  // See minimax_shift.
  float minimax_share = 0.6F;
  std::optional<Adaptation> adaptation{};
  // Stricter than the rules: for self-play, which learns faster if the winner must make progress.
  bool any_repeat_draws = false;

  static SearchOptions adaptive() {
    return {.exploration = 0.19F,
            .first_play_reduction = -0.03F,
            .minimax_share = 0.74F,
            .adaptation = Adaptation{}};
  }

  static SearchOptions advised(const SearchAdvice& advice) {
    SearchOptions options = advice.adaptive ? adaptive() : SearchOptions{};
    options.exploration *= advice.exploration_factor;
    return options;
  }

  float choice_weight() const { return adaptation ? adaptation->choice_weight : 0; }
};

}  // namespace shahmat
