#include <cmath>

#include "arena/contest/contest.h"
#include "arena/contest/tally_json.h"
#include "arena/tournament/tournament.h"
#include "base/output/output.h"
#include "cli/commands.h"
#include "cli/match_text.h"
#include "cli/table_text.h"

namespace shahmat::cli {
namespace {

struct MatchFlags {
  ContestOptions given;
  std::vector<std::string> players;
  ComputeFlags compute;
  std::optional<std::string> time_control, sprt, resign, draw, syzygy, csv, results;
  std::string sprt_errors = "0.05,0.05", sprt_model = "logistic";
  std::optional<int> max_moves;
  int time_margin = 0;
  bool adjudicate = false, json = false, gauntlet = false;
};

// A flag's value, which has the form of `example`.
std::vector<double> numbers_of(std::string_view flag, const std::string& text,
                               std::string_view example, double least, double most) {
  std::vector<double> numbers;
  for (const std::string_view part : split(text, ','))
    numbers.push_back(parse_number<double>(trim(part)).value_or(NAN));
  const auto fits = [&](double number) { return number >= least && number <= most; };
  if (numbers.size() != split(example, ',').size() || !std::ranges::all_of(numbers, fits)) {
    throw InputError(flag, " takes ", example, ", each from ", least, " to ", most, ", not ",
                     in_quotes(text));
  }
  return numbers;
}

std::optional<Sprt> sprt_of(const MatchFlags& flags) {
  if (!flags.sprt) return std::nullopt;
  const auto elo = numbers_of("--sprt", *flags.sprt, "ELO0,ELO1", -1000, 1000);
  if (elo[0] >= elo[1]) throw InputError("--sprt needs ELO0 below ELO1");
  const auto errors = numbers_of("--sprt-errors", flags.sprt_errors, "ALPHA,BETA", 1e-6, 0.49);
  return Sprt{elo[0], elo[1], errors[0], errors[1],
              flags.sprt_model == "logistic" ? Sprt::Model::Logistic : Sprt::Model::Normalized};
}

Adjudication adjudication_of(const MatchFlags& flags) {
  Adjudication rules{.most_moves = flags.max_moves};
  if (flags.adjudicate) rules = {kUsualWin, kUsualDraw, flags.max_moves};
  if (flags.resign) {
    const auto given = numbers_of("--resign", *flags.resign, "CENTIPAWNS,MOVES", 1, 100000);
    rules.win = {static_cast<int>(given[0]), static_cast<int>(given[1])};
  }
  if (flags.draw) {
    const auto given = numbers_of("--draw", *flags.draw, "CENTIPAWNS,MOVES,FROM_MOVE", 0, 100000);
    rules.draw = {static_cast<int>(given[0]), std::max(1, static_cast<int>(given[1])),
                  static_cast<int>(given[2])};
  }
  if (flags.syzygy) rules.tablebase = std::make_shared<const Tablebase>(*flags.syzygy);
  return rules;
}

// Stored in the journals of unfinished matches.
std::string terms_of(const MatchFlags& flags) {
  const MoveLimit& limit = flags.given.limit;
  return concat("limits ", limit.nodes.value_or(0), ' ', limit.milliseconds.value_or(0), ' ',
                flags.time_control.value_or("-"), ' ', flags.time_margin, " sprt ",
                flags.sprt.value_or("-"), ' ', flags.sprt_errors, ' ', flags.sprt_model,
                " adjudication ", flags.adjudicate, ' ', flags.resign.value_or("-"), ' ',
                flags.draw.value_or("-"), ' ', flags.max_moves.value_or(0), ' ',
                flags.syzygy.value_or("-"));
}

ContestOptions options_of(const MatchFlags& flags) {
  ContestOptions options = flags.given;
  options.sprt = sprt_of(flags);
  if (flags.time_control) options.limit.clock = TimeControl::parse(*flags.time_control);
  options.rules.adjudication = adjudication_of(flags);
  options.rules.margin_seconds = flags.time_margin / 1000.0;
  options.terms = terms_of(flags);
  options.seed = flags.compute.seed.value_or(options.seed);
  options.compute = flags.compute.choose();
  options.threads = flags.compute.threads_or_cores();
  return options;
}

int run_table(const MatchFlags& flags) {
  const OutputKind table_kind{
      "a table of ours", false, [](const fs::path& file) {
        return without_byte_order_mark(start_of(file)).starts_with("name,group,elo,");
      }};
  const auto resolved = [](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path));
  };
  if (flags.csv && flags.given.pgn && resolved(*flags.csv) == resolved(*flags.given.pgn))
    throw InputError("--csv and --pgn name the same file");
  std::optional<Output> csv;
  if (flags.csv) csv.emplace(flags.csv, table_kind, std::span<const fs::path>(), std::stop_token());
  const auto show = [](const std::string& line) {
    catch_signals();
    progress(line);
  };
  const auto [table, is_over] =
      flags.results ? TournamentOutcome{results_in(*flags.results, note)}
                    : play_tournament(flags.players, flags.gauntlet, options_of(flags),
                                      stop_token(), {note, show});
  if (csv) {
    csv->write(table.to_csv());
    csv->finish();
  }
  if (flags.json) {
    print_json(table.to_json());
  } else if (flags.csv != "-") {
    print_crosstable(table.to_json());
  }
  return is_over ? 0 : 1;
}

int run_contest(const MatchFlags& flags) {
  if (flags.results && !flags.players.empty())
    throw InputError("--results takes one file or one folder, and no players");
  if (!flags.results && flags.players.size() < 2)
    throw InputError("a match needs two players or more");
  if (flags.players.size() != 2 || flags.gauntlet || flags.csv) return run_table(flags);
  ContestOptions options = options_of(flags);
  options.players = {flags.players[0], flags.players[1]};
  const auto show = [](const MatchTally& tally) {
    catch_signals();  // only now, so that Ctrl-C ends a slow start at once
    progress(match_progress(tally));
  };
  const MatchTally tally = play_contest(options, stop_token(), {note, show});
  print(flags.json ? to_text(match_json(tally, options.players), 2)
                   : match_text(tally, options.players));
  return tally.is_over() ? 0 : 1;
}

}  // namespace

void declare_match(CLI::App& app) {
  const auto [command, flags] =
      add_command(app, "match", "Play a match, or a tournament of more players", run_contest,
                  {"match runs/default builtin --games 100",
                   "match builtin uci:stockfish,nodes=2000 --nodes 10000 --pgn games.pgn",
                   "match runs/a runs/b runs/c builtin --nodes 400 --csv table.csv",
                   "match --results games.pgn"});
  command.add_option(
      "players", flags.players,
      "Two or more of: NET, random, uci:COMMAND; each may end in ,nodes=N ,movetime=MS "
      ",tc=T ,threads=N ,hash=MB ,precision=P or ,Option=V");
  command.add_flag("--gauntlet", flags.gauntlet,
                   "The first player meets each other; they do not meet");
  command.add_option("--csv", flags.csv, "Write the table to this file");
  command
      .add_option("--games", flags.given.games,
                  "Of each two players. Default: 100, or with --sprt as many as it takes")
      ->check(CLI::Range(1, 100000000));
  auto* nodes = command.add_option("--nodes", flags.given.limit.nodes, "A move; default: 1000")
                    ->check(CLI::Range(1, 1000000000));
  auto* movetime =
      command.add_option("--movetime", flags.given.limit.milliseconds, "Milliseconds a move")
          ->check(CLI::Range(1, 1000000000))
          ->excludes(nodes);
  command.add_option("--tc", flags.time_control, "Clocks: [MOVES/]SECONDS[+INCREMENT]")
      ->excludes(nodes, movetime);
  command.add_option("--time-margin", flags.time_margin, "Milliseconds of grace on a clock")
      ->check(CLI::Range(0, 1000000));
  command
      .add_option("--patience", flags.given.patience_seconds,
                  "Seconds before a silent engine forfeits")
      ->capture_default_str()
      ->check(CLI::Range(0.001, 1e6));
  auto* book =
      command.add_option("--book", flags.given.book,
                         "Openings, as EPD or PGN, plain or packed; default: the built-in book");
  command
      .add_flag("--random-openings", flags.given.random_openings,
                "Four random plies, in place of a book")
      ->excludes(book);
  command.add_flag("--chess960", flags.given.rules.chess960, "Play Chess960");
  command.add_option("--pgn", flags.given.pgn, "Add the games to this file");
  auto* sprt = command.add_option("--sprt", flags.sprt, "ELO0,ELO1: play until one is accepted");
  command.add_option("--sprt-errors", flags.sprt_errors, "ALPHA,BETA")
      ->capture_default_str()
      ->needs(sprt);
  command.add_option("--sprt-model", flags.sprt_model, "The kind of Elo of the bounds")
      ->capture_default_str()
      ->check(CLI::IsMember({"logistic", "normalized"}))
      ->needs(sprt);
  command.add_flag("--adjudicate", flags.adjudicate, "--resign 500,4 --draw 10,8,40");
  command.add_option("--resign", flags.resign, "CENTIPAWNS,MOVES: a win that both see");
  command.add_option("--draw", flags.draw, "CENTIPAWNS,MOVES,FROM_MOVE: a draw that both see");
  command.add_option("--max-moves", flags.max_moves, "A draw after so many moves")
      ->check(CLI::Range(1, 9000));
  command.add_option("--syzygy", flags.syzygy, "Tables that end a game once it reaches them");
  command.add_flag("--restart", flags.given.restart, "Do not resume an unfinished attempt");
  command.add_flag("--json", flags.json, "Print JSON");
  command
      .add_option("--results", flags.results,
                  "Play nothing, and rate this PGN file, or folder of them")
      ->excludes("--gauntlet", "--games", "--pgn", "--book", "--sprt");
  declare_concurrency(command, flags.given.games_at_once);
  flags.compute.declare(command);
}

}  // namespace shahmat::cli
