#include "training/rating/tournament.h"

#include <ranges>

#include "arena/uci_player.h"
#include "nn/file/network_file.h"
#include "training/rating/reference_players.h"

namespace shahmat {

Tournament::Tournament(RunDirectory run, TournamentOptions options)
    : run_(std::move(run)),
      options_(std::move(options)),
      log_(run_, options_.observer.note),
      match_options_{.games_at_once = options_.games_at_once,
                     .threads = options_.threads,
                     .stop = options_.stop} {}

std::optional<PublishedNetwork> Tournament::read(const fs::path& path) {
  try {
    if (!damaged_.contains(path)) return PublishedNetwork{path, read_network(path)};
  } catch (const InputError& error) {
    damaged_.insert(path);
    // One that was thinned away since the listing is no news.
    if (fs::exists(path)) options_.observer.note(concat("skipped ", error.what()));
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
    if (options_.stop.stop_requested()) return;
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

void Tournament::enter(const Contestant& player, int games) {
  entry_ = std::make_unique<Entry>(
      Entry{player, {player.name, options_.nodes, games, 2 * options_.games_at_once}});
}

Match* Tournament::next_round() {
  if (match_) record_match();
  const std::optional<RatingRound> round = entry_->plan.next(log_.results());
  if (!round || options_.stop.stop_requested()) {
    entry_.reset();
    return nullptr;
  }
  if (!entry_->opened) entry_->opened = entry_->player.open();
  const auto reference = [opponent = round->opponent] { return make_reference_player(opponent); };
  return &begin_match(entry_->plan.result_of(*round, {}), entry_->opened, reference, round->games);
}

void Tournament::rate(const Contestant& player, int games) {
  enter(player, games);
  while (Match* match = next_round()) match->run();
}

void Tournament::meet(const Contestant& first, const Contestant& second, int games) {
  for (const RatingResult& result : log_.results()) {
    if (result.first == first.name && result.second == second.name &&
        result.nodes == options_.nodes && !result.is_earlier) {
      games -= result.games();
    }
  }
  if (games <= 0 || options_.stop.stop_requested()) return;
  begin_match({{first.name, second.name}, options_.nodes}, first.open(), second.open(),
              games + games % 2)
      .run();
  record_match();
}

Match& Tournament::begin_match(const RatingResult& result, PlayerFactory first,
                               PlayerFactory second, int games) {
  result_ = result;
  match_options_.games = games;
  match_options_.seed = log_.next_seed(options_.seed);
  const auto observe = [this, games, played = size_t{0}](int /*number*/,
                                                         const PlayedPair& pair) mutable {
    played += pair.size();
    options_.observer.progress(concat("rating ", result_.first, " against ", result_.second, ": ",
                                      played, '/', games, " games"));
    return true;
  };
  return *(match_ = std::make_unique<Match>(std::move(first), std::move(second), match_options_,
                                            observe));
}

void Tournament::record_match() {
  result_.pairs = std::exchange(match_, nullptr)->finish().pairs;
  if (result_.games() > 0) log_.record(result_);
}

}  // namespace shahmat
