#include "arena/tournament/crosstable.h"

#include <algorithm>

#include "base/error.h"

namespace shahmat {
namespace {

Json counts_of(const MatchScore& score) {
  return {{"games", score.games()},
          {"wins", score.wins},
          {"draws", score.draws},
          {"losses", score.losses},
          {"score", score.score()}};
}

Json or_null(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

// A spreadsheet would take a name such as =A1 for a formula.
std::string csv_field(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_number_float()) return with_decimals(value, 4);
  if (!value.is_string()) return to_text(value);
  const std::string text = value;
  return concat(text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"", join(split(text, '"'), "\"\""),
                '"');
}

}  // namespace

void Crosstable::add(const std::string& first, const std::string& second, const MatchScore& score) {
  if (score.games() == 0) return;
  scores_[first][second] += score;
  scores_[second][first] += score.flipped();
  if (scores_.size() > kMostPlayers)
    throw InputError("a table has at most ", kMostPlayers, " players");
}

Json Crosstable::to_json() const {
  std::vector<Encounter> encounters;
  for (const auto& [name, against] : scores_) {
    for (const auto& [other, score] : against) {
      if (name < other) encounters.push_back({name, other, score.pairs, {}, score.singles});
    }
  }
  const auto fitted = fit_ratings_around_zero(encounters);
  std::vector<std::pair<std::string, FittedRating>> ranked(fitted.begin(), fitted.end());
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) {
    return std::pair(entry.second.group, -entry.second.elo);
  });
  Json players = Json::array();
  for (const auto& [name, rating] : ranked) {
    MatchScore total;
    Json against = Json::array();
    for (const auto& [other, unused] : ranked) {
      const auto met = scores_.at(name).find(other);
      against.push_back(met == scores_.at(name).end() ? Json() : counts_of(met->second));
      if (met != scores_.at(name).end()) total += met->second;
    }
    Json row{{"name", name},
             {"group", rating.group + 1},
             {"elo", rating.elo},
             {"elo_low", or_null(rating.low)},
             {"elo_high", or_null(rating.high)}};
    row.update(counts_of(total));
    row["against"] = std::move(against);
    players.push_back(std::move(row));
  }
  return {{"players", players}};
}

std::string Crosstable::to_csv() const {
  const Json players = to_json()["players"];
  const auto line_of = [&](const auto& own, const auto& against) {
    std::string line;
    for (const char* key : {"name", "group", "elo", "elo_low", "elo_high", "games", "wins", "draws",
                            "losses", "score"})
      line += concat(line.empty() ? "" : ",", own(key));
    for (size_t i = 0; i < players.size(); ++i) line += ',' + csv_field(against(i));
    return line + "\r\n";
  };
  std::string text =
      line_of([](const char* key) { return key; }, [&](size_t i) { return players[i]["name"]; });
  for (const Json& row : players) {
    text += line_of([&](const char* key) { return csv_field(row[key]); },
                    [&](size_t i) {
                      return row["against"][i].is_null() ? Json() : row["against"][i]["score"];
                    });
  }
  return text;
}

}  // namespace shahmat
