#include "cli/rating_text.h"

#include <fmt/format.h>

#include "cli/console.h"
#include "rundir/rating/scale.h"

namespace shahmat::cli {
namespace {

std::string signed_elo(const Json& elo) {
  return fmt::format("{:+}", std::lround(elo.get<double>()));
}

std::string interval_text(const Json& row) {
  const Json& low = row["elo_low"];
  const Json& high = row["elo_high"];
  if (low.is_null() && high.is_null()) return "unknown";
  if (high.is_null()) return "above " + signed_elo(low);
  if (low.is_null()) return "below " + signed_elo(high);
  return concat(signed_elo(low), " to ", signed_elo(high));
}

// "-12 (-60 to +35)", or "+900 (above +650)".
std::string elo_text(const Json& row) {
  return concat(signed_elo(row["elo"]), " (", interval_text(row), ')');
}

void print_rating(const std::string& name, const std::string& step, const Json& row) {
  print(fmt::format("{:<32} {:>9} {:>6}  {:^16} {:>6}", name, step, signed_elo(row["elo"]),
                    row.value("fixed", false) ? "fixed" : interval_text(row),
                    row["games"].get<int>()));
}

}  // namespace

std::vector<std::string> rating_lines(const Json& table) {
  const Json& newest = table["networks"].back();
  std::vector<std::string> lines{concat(elo_text(newest), " Elo at step ", to_text(newest["step"]),
                                        ", searching ", to_text(table["nodes"]),
                                        table["nodes"] == 1 ? " node" : " nodes", " a move; ",
                                        table["anchor"].get<std::string>(), " is 0")};
  lines.push_back(
      newest["provisional"]
          ? "provisional: it rests on an earlier release's games, and `rate` will correct it"
          : strength_in_words(newest["elo"]));
  if (const Json& gain = table["gain"]; gain.is_object()) {
    lines.push_back(concat(elo_text(gain), " in ", to_text(gain["games"]),
                           " games against the network it went on from, of step ",
                           to_text(gain["step"])));
  }
  return lines;
}

void print_rating_lines(const char* label, const Json& table) {
  for (const std::string& line : rating_lines(table)) print_row(std::exchange(label, ""), line);
}

void print_curves(const Json& comparison) {
  for (const Json& curve : comparison["curves"]) {
    const size_t seeds = curve["runs"].size();
    print(printable(curve["name"]) + (seeds > 1 ? concat(", the mean of ", seeds, " seeds") : ""));
    print(fmt::format("{:>10} {:>13} {:>6}  {:^16} {:>6}", "minutes", "positions", "Elo",
                      "95% interval", "games"));
    for (const Json& point : curve["points"]) {
      print(fmt::format("{:>10.2f} {:>13} {:>6}  {:^16} {:>6}", point["minutes"].get<double>(),
                        to_text(point["positions"]), signed_elo(point["elo"]), interval_text(point),
                        point["games"].get<int>()));
    }
  }
  print(concat("Searching ", to_text(comparison["nodes"]), " nodes a move; ",
               comparison["anchor"].get<std::string>(), " is 0."));
}

void print_rating_table(const Json& table) {
  print(fmt::format("{:<32} {:>9} {:>6}  {:^16} {:>6}", "player", "step", "Elo", "95% interval",
                    "games"));
  for (const Json& row : table["networks"]) print_rating(row["network"], to_text(row["step"]), row);
  for (const Json& row : table["references"]) {
    if (row["games"] > 0) print_rating(row["name"], "", row);
  }
}

}  // namespace shahmat::cli
