#include "arena/tournament/tournament.h"

#include <set>

#include "arena/contest/pairing.h"

namespace shahmat {
namespace {

constexpr size_t kMostEntries = 100;

void check_players(const std::vector<std::string>& players, const ContestOptions& each) {
  if (each.sprt) throw InputError("an SPRT is for a match of two players");
  if (players.size() > kMostEntries)
    throw InputError("a tournament has at most ", kMostEntries, " players");
  std::set<std::string> names;
  for (const std::string& name : players) {
    if (!names.insert(name).second) throw InputError(in_quotes(name), " is entered twice");
  }
}

std::vector<TwoContestants> pairs_of(std::span<const Contestant> all, bool gauntlet) {
  std::vector<TwoContestants> pairs;
  for (size_t first = 0; first < (gauntlet ? 1 : all.size()); ++first) {
    for (size_t second = first + 1; second < all.size(); ++second)
      pairs.push_back({&all[first], &all[second]});
  }
  return pairs;
}

}  // namespace

TournamentOutcome play_tournament(const std::vector<std::string>& players, bool gauntlet,
                                  const ContestOptions& each, const std::stop_token& stop,
                                  const Observer& observer) {
  check_players(players, each);
  // Once, so that a run which goes on meanwhile meets everyone with the same network.
  std::vector<Contestant> all;
  ContestOptions options = each;
  options.terms += gauntlet ? " gauntlet" : " round robin";
  for (const std::string& name : players) {
    const Contestant& entered = all.emplace_back(name, each.limit, observer.note);
    open_player(entered, each, 1, each.seed, observer.note);  // refuses a bad one before any game
    options.terms += concat(' ', name, ' ', identity_of(entered, each));
  }
  const MatchFiles files(options, all, observer.note);
  // Closing a pipe would end its reader.
  const auto held_open = each.pgn ? std::optional(PgnFile(*each.pgn, files.inputs)) : std::nullopt;
  const std::vector<TwoContestants> pairs = pairs_of(all, gauntlet);

  int earlier = 0;
  for (const TwoContestants& two : pairs)
    earlier += Pairing(two, options, files, observer.note).tally().score.games();
  options.restart = false;  // which has now been done for all
  if (earlier > 0)
    observer.note(concat("resuming after ", earlier, " games; --restart would begin anew"));

  TournamentOutcome outcome;
  for (const TwoContestants& two : pairs) {
    const std::string names = concat(two[0]->name, " against ", two[1]->name);
    const auto show = [&](const MatchTally& tally) {
      observer.progress(concat("match ", &two - pairs.data() + 1, '/', pairs.size(), " | ", names,
                               " | ", tally.score.games(), '/', tally.games_wanted, " games"));
    };
    Pairing pairing(two, options, files, observer.note);
    if (!pairing.tally().is_over() && !stop.stop_requested())
      pairing.play(OpenedPlayers(two, options, observer.note), stop, show);
    outcome.table.add(two[0]->name, two[1]->name, pairing.tally().score);
    outcome.is_over = outcome.is_over && pairing.tally().is_over();
    if (pairing.tally().exhausted) observer.note(names + " has run out of different games");
  }
  if (outcome.is_over) {
    for (const TwoContestants& two : pairs) Pairing(two, options, files, observer.note).forget();
  } else {
    observer.note("stopped; the same command resumes the tournament");
  }
  return outcome;
}

}  // namespace shahmat
