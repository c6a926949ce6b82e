#include "training/rating/tournament.h"

#include <cmath>
#include <fstream>
#include <numeric>
#include <utility>

#include "arena/uci_player.h"
#include "base/system.h"
#include "nn/file/network_file.h"

namespace shahmat {
namespace {

constexpr const char* kRandom = "random";
constexpr std::array<uint64_t, 4> kStockfishNodes{100, Tournament::kAnchorNodes, 10000, 100000};

}  // namespace

Tournament::Tournament(RunDirectory run, TournamentOptions options)
    : run_(std::move(run)), options_(std::move(options)) {
  if (!options_.stockfish.empty()) stockfish_name_ = uci_engine_name(options_.stockfish);
  read_results();
}

// A line that a kill cut short is passed over.
void Tournament::read_results() {
  for (const std::string& rater : list_names(run_.rating_games())) {
    std::ifstream file(run_.rating_games() / rater / "results.jsonl");
    for (std::string line; std::getline(file, line);) {
      const Json entry = Json::parse(line, nullptr, false);
      if (!entry.is_object() || entry.value("nodes", uint64_t{0}) != options_.nodes) continue;
      results_.push_back({entry.at("first"), entry.at("second"), entry.at("pentanomial")});
    }
  }
}

void Tournament::record(const Encounter& encounter) {
  if (results_file_.empty()) {
    const uint64_t number = claim_next_number(run_.rating_games());
    results_file_ = run_.rating_games() / RunDirectory::numbered(number) / "results.jsonl";
  }
  const Json entry{{"first", encounter.first},
                   {"second", encounter.second},
                   {"nodes", options_.nodes},
                   {"pentanomial", encounter.pairs}};
  append_to_file(results_file_, to_text(entry) + '\n');
  results_.push_back(encounter);
}

// They are read at once, because a learner may thin them out meanwhile.
void Tournament::find_networks() {
  networks_.clear();
  for (const Publication& published : run_.list_networks()) {
    const std::string name = published.path.filename();
    if (damaged_.contains(name)) continue;
    try {
      const auto network = std::make_shared<const Network>(read_network(published.path));
      const auto open = [this, network]() -> PlayerFactory {
        return [evaluators = options_.evaluators(*network), nodes = options_.nodes] {
          return make_search_player(evaluators, {nodes});
        };
      };
      networks_.insert(networks_.begin(), {name, published.step, open});
    } catch (const InputError& error) {
      damaged_.insert(name);
      if (fs::exists(published.path)) options_.notify(concat("skipped ", error.what()));
    }
  }
}

void Tournament::play() {
  find_networks();
  const Contestant random{kRandom, 0, [seed = options_.seed]() -> PlayerFactory {
                            return [seed] { return make_random_player(seed); };
                          }};
  for (size_t i = 0; i < networks_.size(); ++i) {
    meet(networks_[i], i > 0 ? networks_[i - 1] : random);
    if (i > 0) meet(networks_[i], i > 1 ? networks_[i - 2] : random);
  }
  if (networks_.empty() || stockfish_name_.empty()) return;
  // Each result moves the ratings that choose Stockfish's opponents.
  for (size_t before = SIZE_MAX; std::exchange(before, results_.size()) != results_.size();)
    meet_stockfish();
}

Tournament::Contestant Tournament::stockfish_at(uint64_t nodes) const {
  const UciPlayerOptions engine{.command = options_.stockfish, .limit = {nodes}};
  return {concat(stockfish_name_, " at ", nodes, " nodes"), 0,
          [engine]() -> PlayerFactory { return [engine] { return make_uci_player(engine); }; }};
}

// Up a ladder of node counts, for as long as the newest network holds its own.
void Tournament::meet_stockfish() {
  for (size_t rung = 0; rung < kStockfishNodes.size(); ++rung) {
    const Contestant stockfish = stockfish_at(kStockfishNodes[rung]);
    meet(networks_.back(), stockfish);
    if (rung > 0) meet(stockfish, stockfish_at(kStockfishNodes[rung - 1]));
    if (stop_requested()) return;
    meet(nearest_to(stockfish.name), stockfish);
    const bool outplayed = fit_ratings(results_, stockfish.name)[networks_.back().name].elo < 0;
    if (outplayed && kStockfishNodes[rung] >= kAnchorNodes) return;
  }
}

const Tournament::Contestant& Tournament::nearest_to(const std::string& name) const {
  const auto ratings = fit_ratings(results_, name);
  return *std::ranges::min_element(networks_, {}, [&](const Contestant& network) {
    return ratings.contains(network.name) ? std::abs(ratings.at(network.name).elo) : HUGE_VAL;
  });
}

void Tournament::meet(const Contestant& first, const Contestant& second) {
  int played = 0;
  for (const Encounter& result : results_) {
    if (result.first == first.name && result.second == second.name)
      played += 2 * std::accumulate(result.pairs.begin(), result.pairs.end(), 0);
  }
  if (played >= options_.games || stop_requested()) return;

  // Every encounter has openings of its own, and so have the games that are added to one.
  uint64_t seed = derive_seed(options_.seed, played);
  for (const unsigned char byte : first.name + second.name) seed = derive_seed(seed, byte);
  const MatchOptions match{.games = (options_.games - played + 1) / 2 * 2,
                           .games_at_once = options_.games_at_once,
                           .seed = seed};
  const auto observe = [&](int /*number*/, const PlayedPair& pair) {
    played += static_cast<int>(pair.size());
    options_.progress(
        concat(first.name, " against ", second.name, ": ", played, '/', options_.games, " games"));
    return true;
  };
  const MatchScore score = run_match(first.open(), second.open(), match, observe);
  if (score.games() > 0) record({first.name, second.name, score.pairs});
}

Json Tournament::table() const {
  std::string anchor = stockfish_at(kAnchorNodes).name;
  const bool anchored = std::ranges::any_of(
      results_, [&](const Encounter& result) { return result.second == anchor; });
  if (!anchored) anchor = kRandom;
  const auto ratings = fit_ratings(results_, anchor);
  const auto add_row = [&](Json& rows, Json row, const std::string& name) {
    const auto found = ratings.find(name);
    if (found == ratings.end()) return;
    const FittedRating& rating = found->second;
    row.update({{"elo", rating.elo},
                {"elo_low", rating.elo - rating.margin},
                {"elo_high", rating.elo + rating.margin},
                {"games", rating.games}});
    rows.push_back(row);
  };

  Json networks = Json::array();
  for (const Contestant& network : networks_)
    add_row(networks, {{"network", network.name}, {"step", network.step}}, network.name);
  Json references = Json::array();
  add_row(references, {{"name", kRandom}}, kRandom);
  for (const uint64_t nodes : kStockfishNodes)
    add_row(references, {{"name", stockfish_at(nodes).name}}, stockfish_at(nodes).name);
  return {{"anchored", anchored},
          {"anchor", anchor},
          {"nodes", options_.nodes},
          {"networks", networks},
          {"references", references}};
}

}  // namespace shahmat
