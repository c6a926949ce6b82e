#include "training/run/rate.h"

#include "arena/uci_player.h"
#include "base/host/process.h"
#include "base/output/output.h"
#include "cli/commands.h"
#include "cli/rating_text.h"
#include "training/comparison/comparison.h"
#include "training/comparison/strength_plot.h"

namespace shahmat::cli {
namespace {

struct RateFlags {
  RateOptions given;
  RunFlags run;
  ComputeFlags compute;
  std::optional<std::string> stockfish;
  std::vector<std::string> references, runs;
  std::string against = "time", plot = "strength.svg";
};

int run_comparison(const RateFlags& flags, const RateOptions& options) {
  if (options.follow || flags.stockfish)
    throw InputError("--follow and --stockfish are for one run, given as --run DIR");
  if (const std::string kind = lower_case(fs::path(flags.plot).extension().string());
      !kind.empty() && kind != ".svg")
    throw InputError("the plot is SVG, so --plot cannot end in ", kind);
  const std::vector<RunDirectory> runs(flags.runs.begin(), flags.runs.end());
  // It has no stop, since the games so far are to be drawn.
  Output plot(flags.plot, kPlotOutput, {}, {});
  const Json comparison =
      compare_runs(runs, flags.against == "time" ? Axis::Minutes : Axis::Positions, options,
                   catch_signals(), console());
  plot.write(strength_plot(comparison));
  plot.finish();
  if (flags.plot != "-") {
    if (flags.run.json) {
      print_json(comparison);
    } else {
      print_curves(comparison);
    }
    note("the plot is in " + flags.plot);
  }
  return stop_token().stop_requested() ? 1 : 0;
}

int run_rate(const RateFlags& flags) {
  RateOptions options = flags.given;
  options.compute = flags.compute.choose();
  options.threads = flags.compute.threads_or_cores();
  options.seed = flags.compute.seed.value_or(options.seed);
  if (!flags.runs.empty()) return run_comparison(flags, options);
  if (!flags.stockfish) {
    options.stockfish = find_program("stockfish");
  } else if (*flags.stockfish != "none" && !flags.stockfish->empty()) {
    options.stockfish = *flags.stockfish;
    uci_engine_name(options.stockfish);  // refused before any game
  }

  const Json table =
      flags.references.empty()
          ? rate(RunDirectory(flags.run.directory), options, catch_signals(), console())
          : measure_references(flags.references, options, console());
  if (table.is_null()) return 0;
  if (flags.run.json) {
    print_json(table);
  } else if (!flags.references.empty()) {
    print_rating_table(table);
  } else if (!table["networks"].empty()) {
    print_rating_table(table);
    for (const std::string& line : rating_lines(table)) print(line);
  }
  return stop_token().stop_requested() && !options.follow ? 1 : 0;
}

}  // namespace

void declare_rate(CLI::App& app) {
  const auto [command, flags] =
      add_command(app, "rate", "Rate all of a run's networks, or compare runs in a plot", run_rate,
                  {"rate --run runs/default --games 200",
                   "rate runs/a1 runs/a2 runs/b1 runs/b2 --against positions"});
  flags.run.declare_json(command);
  command.add_option("--nodes", flags.given.nodes, "A move; default: the run's rating.nodes")
      ->check(CLI::Range(1, 1000000000));
  command
      .add_option(
          "--games", flags.given.games,
          "Of each network; default: the run's rating.games, or 200 on average to compare runs")
      ->check(CLI::Range(1, 100000000));
  command.add_option("--stockfish", flags.stockfish,
                     "To rate beside them, or none; default: from PATH");
  command
      .add_option("--references", flags.references,
                  "Measure the fixed references anew, through these NET[,nodes=N]")
      ->excludes("--run", "--nodes");
  command.add_flag("--follow", flags.given.follow, "Rate new networks until the run is finished");
  auto* runs =
      command.add_option("runs", flags.runs, "To compare; seeds of one setting are pooled")
          ->excludes("--run", "--references");
  command.add_option("--against", flags.against, "The plot's axis")
      ->capture_default_str()
      ->check(CLI::IsMember({"time", "positions"}))
      ->needs(runs);
  command.add_option("--plot", flags.plot, "An SVG file")->capture_default_str()->needs(runs);
  declare_concurrency(command, flags.given.games_at_once);
  flags.compute.declare(command);
}

}  // namespace shahmat::cli
