#include "arena/contest/pairing.h"

#include "arena/book.h"
#include "arena/contest/builtin_book.h"
#include "arena/game_text.h"

namespace shahmat {
namespace {

int games_of(const ContestOptions& contest) {
  constexpr int kDefaultGames = 100, kMostSprtGames = 1000000;
  return contest.games.value_or(contest.sprt ? kMostSprtGames : kDefaultGames);
}

MatchDescription description_of(const TwoContestants& two, const ContestOptions& contest,
                                const MatchFiles& files) {
  uint64_t book = contest.random_openings ? 1 : 0;
  if (contest.book) {
    for (const Game& opening : files.book) book = derive_seed(book, opening.position().key());
  }
  const std::string conditions =
      concat("games ", games_of(contest), " seed ", contest.seed, " book ", book, " chess960 ",
             contest.rules.chess960, ' ', contest.terms, " pgn ",
             contest.pgn ? fs::absolute(*contest.pgn).lexically_normal().string() : "-");
  return {{two[0]->name, two[1]->name},
          {identity_of(*two[0], contest), identity_of(*two[1], contest)},
          conditions,
          files.has_several_matches};
}

}  // namespace

MatchFiles::MatchFiles(const ContestOptions& contest, std::span<const Contestant> all,
                       const Notify& notify)
    : has_several_matches(all.size() > 2) {
  if (contest.book) {
    book = read_book(*contest.book, notify);
    inputs.emplace_back(*contest.book);
  } else if (!contest.random_openings && !contest.rules.chess960) {
    book = builtin_book(contest.seed);
  }
  for (const Contestant& each : all) {
    if (each.spec.is_network()) inputs.emplace_back(each.spec.name);
    for (const auto& [key, value] : each.spec.options) inputs.emplace_back(value);
  }
}

OpenedPlayers::OpenedPlayers(const TwoContestants& two, const ContestOptions& contest,
                             const Notify& notify)
    : games_at_once(std::min(games_at_once_for(two, contest), games_of(contest))) {
  for (const size_t i : {0, 1})
    make[i] = open_player(*two[i], contest, games_at_once, derive_seed(contest.seed, i), notify);
}

Pairing::Pairing(const TwoContestants& two, const ContestOptions& contest, const MatchFiles& files,
                 Notify notify)
    : two_(two),
      contest_(contest),
      files_(files),
      notify_(std::move(notify)),
      journal_(description_of(two, contest, files),
               contest.pgn ? std::optional(PgnFile(*contest.pgn, files.inputs)) : std::nullopt,
               contest.restart, notify_),
      tally_{games_of(contest), contest.sprt} {
  for (const MatchJournal::Pair& pair : journal_.earlier())
    earlier_.emplace(pair.number, pair.games);
  for (const auto& [number, pair] : earlier_) tally_.add(number, pair);
}

void Pairing::play(const OpenedPlayers& players, const std::stop_token& stop,
                   const std::function<void(const MatchTally&)>& scored) {
  const auto record = [&](const MatchJournal::Pair& entry) {
    journal_.add(entry);
    tally_.add(entry.number, entry.games);
    scored(tally_);
    return !tally_.is_over();
  };
  const MatchOptions options{
      .games = games_of(contest_),
      .games_at_once = players.games_at_once,
      .threads = contest_.threads,
      .book = files_.book,
      .goes_past_book = !contest_.book,
      .rules = contest_.rules,
      .seed = contest_.seed,
      .earlier = earlier_,
      // Kept out of the PGN file, where other programs would count them.
      .observe_repeat = [&](int number,
                            const PlayedPair& pair) { return record({number, outcomes_of(pair)}); },
      .stop = stop};
  const std::array entrants{Entrant{two_[0]->name, two_[0]->spec.limit},
                            Entrant{two_[1]->name, two_[1]->spec.limit}};
  const auto observe = [&](int number, const PlayedPair& pair) {
    MatchJournal::Pair entry{number, outcomes_of(pair)};
    int round = 2 * number;
    for (const PlayedGame& played : pair) {
      ++round;
      if (contest_.pgn) entry.pgn += match_game_text(played, round, entrants);
      if (played.outcome.ending == Ending::Forfeit)
        notify_(concat("game ", round, ": ", played.outcome.reason));
    }
    return record(entry);
  };
  scored(tally_);
  if (!tally_.is_over()) run_match(players.make[0], players.make[1], options, observe);
  if (!tally_.is_over() && !stop.stop_requested()) tally_.exhausted = true;
}

}  // namespace shahmat
