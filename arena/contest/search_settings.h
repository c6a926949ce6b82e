#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/search/search_options.h"

// The keys of a player that choose its search, and the search's constants.
namespace shahmat {

using SearchSettings = std::vector<std::pair<std::string, std::string>>;

std::vector<std::string_view> search_setting_names();
// The advice holds unless the settings say otherwise.
SearchOptions search_with(SearchAdvice advice, const SearchSettings& settings);

}  // namespace shahmat
