#include "arena/match.h"

#include <cmath>
#include <iostream>

#include "base/system.h"
#include "cli/match/entrants.h"
#include "cli/match/journal.h"
#include "cli/match/tally.h"

namespace shahmat::cli {
namespace {

constexpr int kDefaultGames = 100, kMostSprtGames = 1000000;
// Enough for one leaf from each to fill a GPU's batches.
constexpr int kGamesOnGpu = 256;
constexpr Adjudication::Win kUsualWin{500, 4};
constexpr Adjudication::Draw kUsualDraw{10, 8, 40};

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

std::optional<Sprt> sprt_of(const Flags& flags) {
  if (!flags.sprt) return std::nullopt;
  const auto elo = numbers_of("--sprt", *flags.sprt, "ELO0,ELO1", -1000, 1000);
  if (elo[0] >= elo[1]) throw InputError("--sprt needs ELO0 below ELO1");
  const auto errors = numbers_of("--sprt-errors", flags.sprt_errors, "ALPHA,BETA", 1e-6, 0.49);
  return Sprt{elo[0], elo[1], errors[0], errors[1],
              flags.sprt_model == "logistic" ? Sprt::Model::Logistic : Sprt::Model::Normalized};
}

Adjudication adjudication_of(const Flags& flags) {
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

int games_at_once(const Flags& flags, std::span<const PlayerSpec> specs, const Compute& compute) {
  if (flags.concurrency) return *flags.concurrency;
  const auto waits_for_gpu = [&](const PlayerSpec& spec) {
    return compute.devices[0].is_gpu() && !spec.is_outside_engine() && !spec.limit.is_timed();
  };
  if (std::ranges::all_of(specs, waits_for_gpu)) return kGamesOnGpu;
  return std::max(1, flags.threads / std::max(specs[0].threads(), specs[1].threads()));
}

MatchDescription description_of(const Flags& flags, const MatchOptions& options,
                                std::span<const PlayerSource> sources) {
  uint64_t book = 0;
  for (const Game& opening : options.book) book = derive_seed(book, opening.position().key());
  const std::string conditions = concat(
      "games ", options.games, " seed ", options.seed, " book ", book, " chess960 ", flags.chess960,
      " limits ", flags.nodes.value_or(0), ' ', flags.movetime.value_or(0), ' ',
      flags.time_control.value_or("-"), ' ', flags.time_margin, " sprt ", flags.sprt.value_or("-"),
      ' ', flags.sprt_errors, ' ', flags.sprt_model, " adjudication ", flags.adjudicate, ' ',
      flags.resign.value_or("-"), ' ', flags.draw.value_or("-"), ' ', flags.max_moves.value_or(0),
      ' ', flags.syzygy.value_or("-"), " pgn ",
      flags.pgn ? fs::absolute(*flags.pgn).lexically_normal().string() : "-");
  return {
      {flags.players[0], flags.players[1]}, {sources[0].identity, sources[1].identity}, conditions};
}

std::optional<PgnFile> pgn_file_of(const Flags& flags, std::span<const PlayerSpec> specs) {
  if (!flags.pgn) return std::nullopt;
  std::vector<fs::path> inputs;
  if (flags.book) inputs.emplace_back(*flags.book);
  for (const PlayerSpec& spec : specs) {
    if (spec.is_network()) inputs.emplace_back(spec.name);
    for (const auto& [key, value] : spec.options) inputs.emplace_back(value);
  }
  return PgnFile(*flags.pgn, inputs);
}

}  // namespace

int match(const Flags& flags) {
  Console console;
  const std::optional<Sprt> sprt = sprt_of(flags);
  const std::array specs{PlayerSpec::parse(flags.players[0], flags),
                         PlayerSpec::parse(flags.players[1], flags)};
  MatchOptions options{
      .games = flags.games.value_or(sprt ? kMostSprtGames : kDefaultGames),
      .rules = {flags.chess960, adjudication_of(flags), flags.time_margin / 1000.0},
      .seed = static_cast<uint64_t>(flags.seed.value_or(1))};
  if (flags.book) options.book = read_book(*flags.book, console.notifier());
  const Compute compute = choose_compute(flags, console);
  options.games_at_once = std::min(games_at_once(flags, specs, compute), (options.games + 1) / 2);
  std::vector<PlayerSource> sources;
  std::vector<Entrant> entrants;
  for (size_t i = 0; i < specs.size(); ++i) {
    sources.push_back(open_player(specs[i], flags, compute, options.games_at_once,
                                  derive_seed(options.seed, i), console));
    entrants.push_back({flags.players[i], specs[i].limit});
  }

  MatchJournal journal(description_of(flags, options, sources), pgn_file_of(flags, specs),
                       flags.restart, console.notifier());
  MatchTally tally(flags.players, options.games, sprt);
  for (const MatchJournal::Pair& pair : journal.earlier())
    options.earlier.emplace(pair.number, pair.games);
  for (const auto& [number, pair] : options.earlier) tally.add(number, pair);
  if (tally.games() > 0)
    console.note(concat("resuming after ", tally.games(), " games; --restart would begin anew"));

  const auto record = [&](const MatchJournal::Pair& entry) {
    journal.add(entry);
    tally.add(entry.number, entry.games);
    console.progress(tally.progress_line());
    return !tally.is_over();
  };
  // Kept out of the PGN file, where other programs would count them.
  options.observe_repeat = [&](int number, const PlayedPair& pair) {
    return record({number, outcomes_of(pair)});
  };
  const auto observe = [&](int number, const PlayedPair& pair) {
    MatchJournal::Pair entry{number, outcomes_of(pair)};
    int round = 2 * number;
    for (const PlayedGame& played : pair) {
      ++round;
      if (flags.pgn) entry.pgn += match_game_text(played, round, entrants);
      if (played.outcome.ending == Ending::Forfeit)
        console.note(concat("game ", round, ": ", played.outcome.reason));
    }
    return record(entry);
  };
  catch_stop_signals();
  console.progress(tally.progress_line());
  if (!tally.is_over()) run_match(sources[0].make, sources[1].make, options, observe);
  if (!tally.is_over() && !stop_requested()) tally.note_that_games_ran_out();
  console.end_progress();

  std::cout << (flags.json ? tally.json() : tally.text()) << std::flush;
  if (tally.is_over()) {
    journal.finish();
    return 0;
  }
  if (journal.can_resume()) console.note("stopped; the same command resumes the match");
  return 1;
}

}  // namespace shahmat::cli
