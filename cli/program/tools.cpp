#include <fmt/format.h>

#include "benchmarks/parts/benchmarks.h"
#include "cli/program/commands.h"
#include "engine/board/movegen.h"
#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"

namespace shahmat::cli {
namespace {

struct PerftFlags {
  std::optional<std::string> fen;
  int depth = 0;
};

int run_perft(const PerftFlags& flags) {
  const Position position = flags.fen ? parse_fen(*flags.fen) : Position::standard();
  uint64_t total = flags.depth == 0 ? 1 : 0;
  if (flags.depth != 0) {
    for (const auto& [move, count] : perft_by_move(position, flags.depth)) {
      print(concat(to_uci(move, position.needs_chess960()), ": ", count));
      total += count;
    }
  }
  print(concat(total));
  return 0;
}

struct BenchFlags {
  std::vector<std::string> parts;
  std::string network{kBuiltinNetwork};
  bool json = false;
};

int run_bench(const BenchFlags& flags) {
  const Json results = run_benchmarks(flags.parts, open_network(flags.network, note));
  if (flags.json) {
    print_json(results);
    return 0;
  }
  for (const auto& [name, value] : results.items()) {
    std::string text = value.is_string() ? value.get<std::string>() : to_text(value);
    if (value.is_number_float())
      text = value < 100 ? fmt::format("{:.4f}", value.get<double>()) : short_count(value);
    print_row(name, text, 33);
  }
  return 0;
}

}  // namespace

void declare_tools(CLI::App& app) {
  const auto [counting, perft_flags] =
      add_command(app, "perft", "Count move sequences", run_perft, {"perft --depth 5"});
  counting.add_option("--fen", perft_flags.fen, "Default: the starting position");
  counting.add_option("--depth", perft_flags.depth, "In plies")->required();

  const auto [timing, flags] =
      add_command(app, "bench", "Measure speeds, and print the search's signature", run_bench,
                  {"bench signature search"});
  timing.add_option("parts", flags.parts, "Default: all")
      ->check(CLI::IsMember({"signature", "perft", "search", "selfplay", "learner", "pieces",
                             "resnet", "transformer", "feed"}));
  timing.add_option("--net", flags.network, kNetworkHelp);
  timing.add_flag("--json", flags.json, "Print JSON");
}

}  // namespace shahmat::cli
