#include "cli/help_examples.h"

#include <array>

#include "base/text.h"

namespace shahmat::cli {
namespace {

struct Example {
  std::string_view words;
  bool is_first_step = false;
};

constexpr auto kExamples = std::to_array<Example>({
    {"train --minutes 10", true},
    {"train --run runs/wide --set network.width=512 --positions 1e8"},
    {"train --run runs/on --init runs/human --minutes 60"},
    {"selfplay --run runs/default"},
    {"selfplay --net builtin --games 1000 --out games"},
    {"learn --run runs/default"},
    {"learn --run runs/human --data games"},
    {"status --run runs/default --json"},
    {"exclude --run runs/default 7"},
    {"cluster submit --run runs/big --config h100 --workers 8"},
    {"cluster status --run runs/big"},
    {"cluster stop --run runs/big"},
    {"rate --run runs/default --games 200"},
    {"match runs/default builtin --games 100", true},
    {"match builtin uci:stockfish,nodes=2000 --nodes 10000 --pgn games.pgn"},
    {"uci --net runs/default"},
    {"eval --net builtin < positions.txt"},
    {"play", true},
    {"play --run runs/default --port 8000"},
    {"data check games"},
    {"data import lichess.pgn.zst --min-rating 2000 --out games", true},
    {"data import - --min-seconds 300 --min-plies 20 --out games < a.pgn"},
    {"data export runs/default --format pgn --out games.pgn"},
    {"data export games --format json"},
    {"net info runs/default"},
    {"net export runs/deep --format lc0 --out deep.pb.gz"},
    {"perft --depth 5"},
    {"bench signature search"},
    {"doctor"},
});

}  // namespace

std::string help_examples(const std::string& command) {
  std::string text = "Examples:";
  for (const Example& example : kExamples) {
    const bool fits = command.empty() ? example.is_first_step
                                      : concat(example.words, ' ').starts_with(command + ' ');
    if (fits) text += concat("\n  shahmat ", example.words);
  }
  return text;
}

}  // namespace shahmat::cli
