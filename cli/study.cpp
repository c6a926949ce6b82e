#include <fmt/format.h>

#include "arena/study/annotation.h"
#include "arena/study/suite.h"
#include "base/typed_text.h"
#include "cli/commands.h"

namespace shahmat::cli {
namespace {

struct SuiteFlags {
  std::string file, player{kBuiltinNetwork};
  MoveLimit limit;
  ComputeFlags compute;
  bool json = false;
};

std::string miss_text(const Json& row) {
  std::string wanted;
  for (const auto& [key, word] : {std::pair{"bm", "best is"}, {"am", "avoid"}}) {
    if (!row[key].empty()) wanted += concat("; ", word);
    for (const Json& move : row[key]) wanted += ' ' + move.get<std::string>();
  }
  if (!row["dm"].is_null()) wanted += concat("; mate in ", to_text(row["dm"]));
  return concat(row["id"].get<std::string>(), ": ",
                row["move"].is_null() ? row["fault"].get<std::string>()
                                      : "played " + row["move"].get<std::string>(),
                wanted);
}

int run_suite(const SuiteFlags& flags) {
  ContestOptions options;
  options.players[0] = flags.player;
  options.limit = flags.limit;
  options.seed = flags.compute.seed.value_or(options.seed);
  options.compute = flags.compute.choose();
  options.threads = flags.compute.threads_or_cores();
  int skipped = 0;
  const std::vector<Problem> problems = read_suite(flags.file, [&](const std::string& reason) {
    ++skipped;
    note(reason);
  });
  Json report = suite_report(problems, answer_suite(problems, options, catch_signals(), console()));
  report["skipped"] = skipped;
  const size_t positions = report["positions"];
  if (flags.json) {
    print_json(report);
  } else {
    for (const Json& row : report["results"]) {
      if (!row["solved"]) print(miss_text(row));
    }
    const auto share = [&](const char* part, const char* whole) {
      return fmt::format(
          "{} of {} ({:.1f}%)", to_text(report[part]), to_text(report[whole]),
          100 * report[part].get<double>() / std::max(1.0, report[whole].get<double>()));
    };
    print(concat(
        options.players[0], " solved ", share("solved", "positions"),
        report["points"].is_null() ? "" : "; its points are " + share("points", "most_points")));
  }
  return positions == problems.size() ? 0 : 1;
}

struct AnnotateFlags : NetworkFlags {
  std::string file;
  std::optional<std::string> out;
};

int run_annotate(const AnnotateFlags& flags) {
  const EvaluatorFactory evaluators = flags.load_for_analysis();
  const auto [games, skipped, unfinished, judgements] =
      annotate(flags.file, flags.out, evaluators, flags.threads_or_cores(),
               stop_for_output(flags.out), console());
  note(concat(
      "games annotated: ", games - unfinished, "; inaccuracies: ", judgements[1],
      ", mistakes: ", judgements[2], ", blunders: ", judgements[3],
      unfinished > 0 ? concat("; stopped, so ", unfinished, " more are written as they were") : "",
      skipped > 0 ? concat("; ", skipped, " could not be read, and are left out") : ""));
  return skipped + unfinished == 0 ? 0 : 1;
}

}  // namespace

void declare_study(CLI::App& app) {
  const auto [testing, suite] =
      add_command(app, "suite", "Test a player on the positions of an EPD file", run_suite,
                  {"suite tactics.epd --net runs/default --nodes 20000",
                   "suite tactics.epd --net uci:stockfish --movetime 100"});
  testing.add_option("file", suite.file, "With bm, am or dm; plain or packed")->required();
  testing.add_option("--net", suite.player, "A player, as for match: a NET, or uci:COMMAND");
  auto* nodes = testing.add_option("--nodes", suite.limit.nodes, "A position; default: 1000")
                    ->check(CLI::Range(1, 1000000000));
  testing.add_option("--movetime", suite.limit.milliseconds, "Milliseconds a position")
      ->check(CLI::Range(1, 1000000000))
      ->excludes(nodes);
  testing.add_flag("--json", suite.json, "Print JSON");
  suite.compute.declare(testing);

  const auto [reviewing, flags] =
      add_command(app, "annotate", "Add evaluations, marks and better lines to games", run_annotate,
                  {"annotate games.pgn --out annotated.pgn"});
  reviewing.add_option("file", flags.file, "PGN, plain or packed; or - for standard input")
      ->required();
  reviewing.add_option("--out", flags.out, "Default: standard output");
  reviewing.add_option("--net", flags.network, kNetworkHelp);
  flags.declare(reviewing);
}

}  // namespace shahmat::cli
