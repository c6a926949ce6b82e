#include "training/rating/tournament.h"

#include <ranges>

#include "arena/uci_player.h"
#include "base/system.h"
#include "nn/file/network_file.h"
#include "training/rating/rating_plan.h"
#include "training/rating/reference_players.h"

namespace shahmat {

Tournament::Tournament(RunDirectory run, TournamentOptions options)
    : run_(std::move(run)), options_(std::move(options)), log_(run_, options_.notify) {}

std::optional<PublishedNetwork> Tournament::read(const fs::path& path) {
  try {
    if (!damaged_.contains(path)) return PublishedNetwork{path, read_network(path)};
  } catch (const InputError& error) {
    damaged_.insert(path);
    // One that was thinned away since the listing is no news.
    if (fs::exists(path)) options_.notify(concat("skipped ", error.what()));
  }
  return std::nullopt;
}

Tournament::Contestant Tournament::contestant(const PublishedNetwork& published) const {
  return {published.path.filename(), [this, &published]() -> PlayerFactory {
            return [evaluators = options_.evaluators(published.network), nodes = options_.nodes] {
              return make_search_player(evaluators, {nodes});
            };
          }};
}

void Tournament::rate_all(bool is_final) {
  const std::vector<Publication> networks = run_.list_networks();
  for (const Publication& entry : networks | std::views::reverse) {
    if (const auto published = read(entry.path)) rate(contestant(*published), options_.games);
  }
  if (is_final) rate_final();
}

void Tournament::rate_final(const std::optional<fs::path>& parent) {
  const std::vector<Publication> networks = run_.list_networks();
  std::optional<PublishedNetwork> last;
  for (size_t i = 0; i < networks.size() && !last; ++i) last = read(networks[i].path);
  if (!last) return;
  rate(contestant(*last), options_.final_games);

  const auto earlier = read(parent.value_or(networks.back().path));
  if (!earlier || earlier->network.steps == last->network.steps) return;
  if (!parent && (earlier->network.steps > 0 || earlier->network.inherited_positions == 0)) return;
  rate(contestant(*earlier), options_.games);
  meet(contestant(*last), contestant(*earlier), options_.final_games);
}

void Tournament::rate_stockfish(const std::string& program) {
  const std::string name = uci_engine_name(program);
  const std::optional<NetworkRating> newest = ratings().newest();
  for (uint64_t nodes = 100; newest && nodes <= 100000; nodes *= 10) {
    const UciPlayerOptions engine{.command = program, .limit = {nodes}};
    const Contestant stockfish{concat(name, " at ", nodes, " nodes"), [&]() -> PlayerFactory {
                                 return [&] { return make_uci_player(engine); };
                               }};
    rate(stockfish, options_.games);
    const auto rating = ratings().of_outside_engine(stockfish.name);
    if (!rating || (nodes >= kScaleAnchorNodes && rating->elo > newest->elo)) return;
  }
}

void Tournament::rate(const Contestant& player, int games) {
  RatingPlan plan(player.name, options_.nodes, games, 2 * options_.games_at_once);
  PlayerFactory factory;
  while (const auto round = plan.next(log_.results())) {
    if (!factory) factory = player.open();
    play(
        plan.result_of(*round, {}), factory, [&] { return make_reference_player(round->opponent); },
        round->games);
  }
}

void Tournament::meet(const Contestant& first, const Contestant& second, int games) {
  for (const RatingResult& result : log_.results()) {
    if (result.first == first.name && result.second == second.name &&
        result.nodes == options_.nodes && !result.is_earlier) {
      games -= result.games();
    }
  }
  if (games <= 0) return;
  play({{first.name, second.name}, options_.nodes}, first.open(), second.open(), games + games % 2);
}

void Tournament::play(RatingResult result, const PlayerFactory& first, const PlayerFactory& second,
                      int games) {
  const uint64_t seed = log_.next_seed(options_.seed);
  const MatchOptions match{.games = games, .games_at_once = options_.games_at_once, .seed = seed};
  int played = 0;
  const auto observe = [&](int /*number*/, const PlayedPair& pair) {
    played += static_cast<int>(pair.size());
    options_.progress(concat("rating ", result.first, " against ", result.second, ": ", played, '/',
                             games, " games"));
    return true;
  };
  result.pairs = run_match(first, second, match, observe).pairs;
  if (result.games() > 0) log_.record(result);
}

}  // namespace shahmat
