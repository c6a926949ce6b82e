#include "cli/table_text.h"

#include <fmt/format.h>

#include "cli/console.h"

namespace shahmat::cli {
namespace {

// More would not fit a line.
constexpr size_t kMostCrossColumns = 16;

std::string elo_cell(const Json& elo) {
  return elo.is_null() ? "open" : fmt::format("{:+.0f}", elo.get<double>());
}

}  // namespace

void print_crosstable(const Json& table) {
  const Json& players = table["players"];
  const size_t columns = players.size() <= kMostCrossColumns ? players.size() : 0;
  const bool has_groups = !players.empty() && players.back()["group"] > 1;
  size_t width = std::string_view("Player").size();
  for (const Json& row : players) width = std::max(width, row["name"].get<std::string>().size());

  std::string title = fmt::format("{:>3}  {:<{}} {:>6} {:>16} {:>6} {:>6}", "", "Player", width,
                                  "Elo", "95% interval", "Games", "Score");
  for (size_t i = 0; i < columns; ++i) title += fmt::format(" {:>5}", i + 1);
  print(title);
  for (size_t i = 0; i < players.size(); ++i) {
    const Json& row = players[i];
    if (i > 0 && row["group"] != players[i - 1]["group"]) print("");
    std::string line = fmt::format("{:>3}  {:<{}} {:>6} {:>16} {:>6} {:>5.1f}%", i + 1,
                                   printable(row["name"]), width, elo_cell(row["elo"]),
                                   elo_cell(row["elo_low"]) + " to " + elo_cell(row["elo_high"]),
                                   row["games"].get<int>(), 100 * row["score"].get<double>());
    for (size_t other = 0; other < columns; ++other) {
      const Json& met = row["against"][other];
      line +=
          met.is_null() ? "     ." : fmt::format(" {:>4.0f}%", 100 * met["score"].get<double>());
    }
    print(line);
  }
  print(has_groups ? "No games connect these groups, and the mean of each is 0."
                   : "The players' mean is 0.");
}

}  // namespace shahmat::cli
