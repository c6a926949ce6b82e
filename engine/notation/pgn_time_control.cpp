// Reads a TimeControl tag as the standard has it ("40/7200:3600", "180+2"), or with units
// ("15 min. + 10 s. per move").

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "base/typed_text.h"
#include "engine/notation/pgn_tags.h"

namespace shahmat {
namespace {

constexpr double kForty = 40;

struct Period {
  double seconds = NAN, moves = kForty, increment = 0;

  std::optional<double> for_forty_moves() const {
    const double total = seconds * std::max(kForty / moves, 1.0) + kForty * increment;
    return std::isfinite(total) && total >= 0 ? std::optional(total) : std::nullopt;
  }
};

// [MOVES/]SECONDS[+INCREMENT], or *SECONDS for an hourglass; then later periods, after colons.
Period standard_period(std::string_view control) {
  std::string_view first = control.substr(0, control.find(':'));
  if (first != control && first.find_first_of("/+") == std::string_view::npos)
    return {};  // 1:30:00
  if (first.starts_with('*')) first.remove_prefix(1);
  const auto sum = split(first, '+');
  const auto share = split(sum[0], '/');
  if (sum.size() > 2 || share.size() > 2) return {};
  return {.seconds = parse_typed_number(share.back()).value_or(NAN),
          .moves = share.size() == 2 ? parse_typed_number(share[0]).value_or(NAN) : kForty,
          .increment = sum.size() == 2 ? parse_typed_number(sum[1]).value_or(NAN) : 0};
}

// A number, and the word after it.
struct Quantity {
  double number;
  std::string_view unit;

  bool is_in(std::string_view units) const {
    return std::ranges::count(split_words(units), unit) > 0;
  }
  bool is_moves() const { return is_in("moves move"); }
  double seconds() const {
    if (is_in("s sec secs second seconds \" ''")) return number;
    if (is_in("m mn min mins minute minutes '")) return 60 * number;
    if (is_in("h hr hrs hour hours")) return 3600 * number;
    return is_in("day days") ? 86400 * number : NAN;
  }
};

std::vector<Quantity> quantities_in(std::string_view text) {
  const auto take = [&](std::string_view letters) {
    const std::string_view taken = text.substr(0, text.find_first_not_of(letters));
    text.remove_prefix(taken.size());
    return taken;
  };
  std::vector<Quantity> quantities;
  while (text.find_first_of("0123456789") != std::string_view::npos) {
    text.remove_prefix(text.find_first_of("0123456789"));
    const double number = parse_typed_number(take("0123456789.")).value_or(NAN);
    take(" ");
    quantities.push_back({number, take("abcdefghijklmnopqrstuvwxyz'\"")});
  }
  return quantities;
}

// The first time is the first period's, and a later one of under a minute or so the increment.
Period period_in_words(std::string_view text) {
  constexpr double kLongestIncrement = 60;
  for (const std::string_view usual : {"from move 1", "from move one"}) {
    const std::string_view bare = text.substr(0, text.find_last_not_of(".) ") + 1);
    if (bare.ends_with(usual)) text = bare.substr(0, bare.size() - usual.size());
  }
  Period period;
  int times = 0;
  double hours_before = 0;
  for (const Quantity& quantity : quantities_in(text)) {
    const double seconds = quantity.seconds();
    if (quantity.is_moves()) {
      if (times <= 1 && period.moves == kForty) period.moves = quantity.number;
    } else if (std::isnan(seconds)) {
      return {};
    } else if (times == 1 && hours_before > 0 && quantity.unit.starts_with('m')) {
      period.seconds += seconds;
    } else if (++times == 1) {
      period.seconds = seconds;
    } else if (seconds <= kLongestIncrement) {
      period.increment = seconds;
    }
    hours_before = quantity.unit.starts_with('h') ? quantity.number : 0;
  }
  // "3 days per move"
  const bool is_for_each_move = text.ends_with("per move") || text.ends_with("/move");
  if (times == 1 && is_for_each_move) period.moves = 1;
  return period;
}

}  // namespace

std::optional<double> seconds_for_forty_moves(const PgnTags& tags) {
  constexpr auto kNoClock = std::to_array<std::string_view>(
      {"-", "inf", "infinite", "infinity", "∞", "unlimited", "untimed", "none"});
  const std::string text = lower_case(with_plain_punctuation(tag_value(tags, "TimeControl")));
  if (std::ranges::count(kNoClock, text) > 0) return INFINITY;
  if (const auto seconds = standard_period(text).for_forty_moves()) return seconds;
  return period_in_words(text).for_forty_moves();
}

}  // namespace shahmat
