#pragma once

#include <map>

#include "arena/score.h"
#include "base/report/json.h"

namespace shahmat {

// The results of any number of players, and their ratings from all of those together.
class Crosstable {
 public:
  static constexpr size_t kMostPlayers = 500;

  // Throws InputError for a player too many.
  void add(const std::string& first, const std::string& second, const MatchScore& score);
  bool empty() const { return scores_.empty(); }

  // docs/matches.md describes both. The players are in the order of their ratings.
  Json to_json() const;
  std::string to_csv() const;

 private:
  // From each player's side.
  std::map<std::string, std::map<std::string, MatchScore>> scores_;
};

}  // namespace shahmat
