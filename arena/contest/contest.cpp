#include "arena/contest/contest.h"

#include "arena/book.h"
#include "arena/contest/entrants.h"
#include "arena/contest/journal.h"
#include "arena/game_text.h"
#include "arena/match.h"

namespace shahmat {
namespace {

constexpr int kDefaultGames = 100, kMostSprtGames = 1000000;
// Enough for one leaf from each to fill the batches of a GPU, or of PyTorch.
constexpr int kGamesOnGpu = 256;

int games_at_once(const ContestOptions& contest, std::span<const PlayerSpec> specs,
                  std::span<const Network> networks) {
  if (contest.games_at_once) return *contest.games_at_once;
  const auto can_wait = [](const PlayerSpec& spec) {
    return !spec.is_outside_engine() && !spec.limit.is_timed();
  };
  const auto is_users_code = [](const Network& network) {
    return network.shape.family != nullptr && network.shape.family->is_users_code;
  };
  if (std::ranges::all_of(specs, can_wait) &&
      (contest.compute.has_gpu() || std::ranges::any_of(networks, is_users_code)))
    return kGamesOnGpu;
  return std::max(1, contest.threads / std::max(specs[0].threads(), specs[1].threads()));
}

MatchDescription description_of(const ContestOptions& contest, const MatchOptions& options,
                                std::span<const PlayerSource> sources) {
  uint64_t book = 0;
  for (const Game& opening : options.book) book = derive_seed(book, opening.position().key());
  const std::string conditions =
      concat("games ", options.games, " seed ", options.seed, " book ", book, " chess960 ",
             options.rules.chess960, ' ', contest.terms, " pgn ",
             contest.pgn ? fs::absolute(*contest.pgn).lexically_normal().string() : "-");
  return {contest.players, {sources[0].identity, sources[1].identity}, conditions};
}

std::optional<PgnFile> pgn_file_of(const ContestOptions& contest,
                                   std::span<const PlayerSpec> specs) {
  if (!contest.pgn) return std::nullopt;
  std::vector<fs::path> inputs;
  if (contest.book) inputs.emplace_back(*contest.book);
  for (const PlayerSpec& spec : specs) {
    if (spec.is_network()) inputs.emplace_back(spec.name);
    for (const auto& [key, value] : spec.options) inputs.emplace_back(value);
  }
  return PgnFile(*contest.pgn, inputs);
}

}  // namespace

MatchTally play_contest(const ContestOptions& contest, const std::stop_token& stop,
                        const ContestObserver& observer) {
  const std::array specs{PlayerSpec::parse(contest.players[0], contest.limit),
                         PlayerSpec::parse(contest.players[1], contest.limit)};
  MatchOptions options{
      .games = contest.games.value_or(contest.sprt ? kMostSprtGames : kDefaultGames),
      .threads = contest.threads,
      .rules = contest.rules,
      .seed = contest.seed,
      .stop = stop};
  if (contest.book) options.book = read_book(*contest.book, observer.note);
  const std::array networks{network_of(specs[0], observer.note),
                            network_of(specs[1], observer.note)};
  options.games_at_once = std::min(games_at_once(contest, specs, networks), options.games);
  std::vector<PlayerSource> sources;
  std::vector<Entrant> entrants;
  for (size_t i = 0; i < specs.size(); ++i) {
    sources.push_back(open_player(specs[i], networks[i], contest, options.games_at_once,
                                  derive_seed(options.seed, i), observer.note));
    entrants.push_back({contest.players[i], specs[i].limit});
  }

  MatchJournal journal(description_of(contest, options, sources), pgn_file_of(contest, specs),
                       contest.restart, observer.note);
  MatchTally tally{options.games, contest.sprt};
  for (const MatchJournal::Pair& pair : journal.earlier())
    options.earlier.emplace(pair.number, pair.games);
  for (const auto& [number, pair] : options.earlier) tally.add(number, pair);
  if (tally.score.games() > 0)
    observer.note(
        concat("resuming after ", tally.score.games(), " games; --restart would begin anew"));

  const auto record = [&](const MatchJournal::Pair& entry) {
    journal.add(entry);
    tally.add(entry.number, entry.games);
    observer.scored(tally);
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
      if (contest.pgn) entry.pgn += match_game_text(played, round, entrants);
      if (played.outcome.ending == Ending::Forfeit)
        observer.note(concat("game ", round, ": ", played.outcome.reason));
    }
    return record(entry);
  };
  observer.scored(tally);
  if (!tally.is_over()) run_match(sources[0].make, sources[1].make, options, observe);
  if (!tally.is_over() && !stop.stop_requested()) tally.exhausted = true;
  if (tally.is_over()) {
    journal.finish();
  } else if (journal.can_resume()) {
    observer.note("stopped; the same command resumes the match");
  }
  return tally;
}

}  // namespace shahmat
