#include "arena/contest/search_settings.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace shahmat {
namespace {

constexpr std::string_view kKind = "search";

template <typename Owner>
struct Constant {
  std::string_view name;
  float Owner::* field;
  float least, most;

  void set(Owner& owner, std::string_view value) const {
    const float number = parse_number<float>(value).value_or(NAN);
    if (std::isnan(number) || number < least || number > most)
      throw InputError(name, " must be from ", least, " to ", most, ", not ", in_quotes(value));
    owner.*field = number;
  }
};

constexpr auto kCommon = std::to_array<Constant<SearchOptions>>({
    {"exploration", &SearchOptions::exploration, 0, 100},
    {"first_play_reduction", &SearchOptions::first_play_reduction, -1, 10},
    {"minimax_share", &SearchOptions::minimax_share, 0, 1},
});

constexpr auto kAdaptive = std::to_array<Constant<Adaptation>>({
    {"parent_power", &Adaptation::parent_power, 0, 1.5},
    {"widening", &Adaptation::widening, 0, 1},
    {"child_power", &Adaptation::child_power, 0.5, 2},
    {"child_offset", &Adaptation::child_offset, 0.0625, 4},
    {"root_boldness", &Adaptation::root_boldness, 0, 20},
    {"certainty_power", &Adaptation::certainty_power, 0, 2},
    {"balance_power", &Adaptation::balance_power, 0, 2},
    {"lead_reduction", &Adaptation::lead_reduction, 0, 4},
    {"sibling_doubt", &Adaptation::sibling_doubt, 0, 2},
    {"choice_weight", &Adaptation::choice_weight, 0, 40},
    {"sharpness", &Adaptation::sharpness, 0, 6},
    {"flattening", &Adaptation::flattening, 0, 1},
    {"capture_bonus", &Adaptation::capture_bonus, 0, 8},
    {"check_bonus", &Adaptation::check_bonus, 0, 8},
    {"history_bonus", &Adaptation::history_bonus, 0, 8},
    {"reply_bonus", &Adaptation::reply_bonus, 0, 8},
    {"follow_up_bonus", &Adaptation::follow_up_bonus, 0, 8},
    {"capture_discount", &Adaptation::capture_discount, 0, 8},
    {"check_discount", &Adaptation::check_discount, 0, 8},
    {"capture_value", &Adaptation::capture_value, 0, 1},
    {"transposition_share", &Adaptation::transposition_share, 0, 1},
});

template <typename Owner, size_t Size>
const Constant<Owner>* find(const std::array<Constant<Owner>, Size>& all, std::string_view name) {
  const auto found = std::ranges::find(all, name, &Constant<Owner>::name);
  return found == all.end() ? nullptr : &*found;
}

}  // namespace

std::vector<std::string_view> search_setting_names() {
  std::vector<std::string_view> names{kKind};
  for (const auto& constant : kCommon) names.push_back(constant.name);
  for (const auto& constant : kAdaptive) names.push_back(constant.name);
  return names;
}

SearchOptions search_with(SearchAdvice advice, const SearchSettings& settings) {
  for (const auto& [name, value] : settings) {
    if (name != kKind) continue;
    if (value != "adaptive" && value != "plain")
      throw InputError("search must be adaptive or plain, not ", in_quotes(value));
    advice.adaptive = value == "adaptive";
  }
  SearchOptions options = SearchOptions::advised(advice);
  for (const auto& [name, value] : settings) {
    if (const auto* common = find(kCommon, name)) common->set(options, value);
    if (const auto* constant = find(kAdaptive, name)) {
      if (!options.adaptation) throw InputError(name, " needs search=adaptive");
      constant->set(*options.adaptation, value);
    }
  }
  return options;
}

}  // namespace shahmat
