#pragma once

#include "engine/notation/pgn_tags.h"

namespace shahmat {

// Both ends count as inside.
template <typename Number>
struct Bounds {
  std::optional<Number> least, most;

  bool is_set() const { return least || most; }
  // What is not known lies outside any bound.
  bool admit(std::optional<Number> value) const {
    return !is_set() ||
           (value && *value >= least.value_or(*value) && *value <= most.value_or(*value));
  }
};

struct GameFilter {
  Bounds<int> rating;      // of the lower-rated player
  Bounds<double> seconds;  // that a player has for 40 moves
  Bounds<int> plies;

  bool admits_tags(const PgnTags& tags) const {
    return (!rating.is_set() || rating.admit(lower_rating(tags))) &&
           (!seconds.is_set() || seconds.admit(seconds_for_forty_moves(tags)));
  }

  // The name of a tag that a bound looks at, and whose value is not understood; or empty.
  std::string_view unread_tag(const PgnTags& tags) const {
    for (const std::string_view name : {"WhiteElo", "BlackElo"}) {
      if (rating.is_set() && !parse_rating(tag_value(tags, name))) return name;
    }
    const bool unread = seconds.is_set() && !says_unknown(tag_value(tags, "TimeControl")) &&
                        !seconds_for_forty_moves(tags);
    return unread ? "TimeControl" : "";
  }
};

}  // namespace shahmat
