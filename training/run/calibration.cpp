#include "arena/contest/entrants.h"
#include "arena/match.h"
#include "arena/uci_player.h"
#include "nn/sources/open_network.h"
#include "rundir/ratings.h"
#include "training/rating/rating_plan.h"
#include "training/rating/reference_players.h"
#include "training/run/rate.h"

namespace shahmat {
namespace {

struct Member {
  std::string name;
  std::string family;  // the same for one network or engine at any nodes
  uint64_t nodes;
  PlayerFactory factory;
  double elo = 0;  // against the ladder as it is fixed
};

Member network_member(const std::string& given, const Notify& notify) {
  const PlayerSpec spec = PlayerSpec::parse(given, {.nodes = 64});
  if (!spec.limit.nodes || spec.limit.is_timed() || !spec.options.empty())
    throw InputError(in_quotes(given), " is not NET or NET,nodes=N");
  const uint64_t nodes = *spec.limit.nodes;
  const Network network = open_network(spec.name, notify);
  return {given, concat(network.id()), nodes,
          [evaluators = evaluators_on_cpu(network, Precision::Auto), nodes] {
            return make_search_player(evaluators, {nodes});
          }};
}

std::map<std::string, FittedRating> fit_around(const std::map<std::string, double>& fixed,
                                               std::vector<Encounter> encounters) {
  for (Encounter& each : encounters) {
    if (fixed.contains(each.first)) {
      std::swap(each.first, each.second);
      std::ranges::reverse(each.pairs);
    }
    if (fixed.contains(each.second)) each.second_elo = fixed.at(each.second);
  }
  return fit_ratings(encounters);
}

// Measures the ladder through a pool of other players, who meet it and each other. No two rungs
// meet: a network gains more from extra nodes against itself than against anyone else.
class Calibration {
 public:
  Calibration(const RateOptions& options, const Observer& observer)
      : observer_(observer),
        games_(options.games.value_or(200)),
        games_at_once_(options.games_at_once.value_or(options.threads)),
        random_(options.seed) {}

  void meet_ladder(Member& member) {
    RatingPlan plan(member.name, 1, games_for(member), 2 * games_at_once_);
    std::vector<RatingResult> own;
    while (const auto round = plan.next(own)) {
      const Reference& rung = round->opponent;
      const Member opponent{rung.name(), "", rung.nodes,
                            [&] { return make_reference_player(rung); }};
      with_ladder_.push_back(meet(member, opponent, round->games));
      own.push_back(plan.result_of(*round, with_ladder_.back().pairs));
    }
    member.elo = fit_ratings(std::vector<Encounter>(own.begin(), own.end())).at(member.name).elo;
  }

  // Each meets the two next weaker ones.
  void meet_each_other(std::vector<Member> pool) {
    std::ranges::sort(pool, {}, &Member::elo);
    for (size_t i = 0; i < pool.size(); ++i) {
      for (size_t below = i, met = 0; below-- > 0 && met < 2;) {
        if (pool[below].family == pool[i].family) continue;
        within_pool_.push_back(
            meet(pool[i], pool[below], std::min(games_for(pool[i]), games_for(pool[below])) / 2));
        ++met;
      }
    }
  }

  // First the pool, by its own games: it is matches within the pool that ratings are to predict.
  // The anchor stands at 0; without it, the pool's strongest keeps its rating on today's ladder.
  Json table(const std::vector<Member>& pool) const {
    const bool has_anchor = std::ranges::count(pool, kScaleAnchor, &Member::name) > 0;
    const Member& strongest = *std::ranges::max_element(pool, {}, &Member::elo);
    std::map<std::string, double> fixed;
    fixed[has_anchor ? kScaleAnchor : strongest.name] = has_anchor ? 0 : strongest.elo;
    std::map<std::string, FittedRating> ratings = fit_around(fixed, within_pool_);
    for (const auto& [name, rating] : ratings) fixed[name] = rating.elo;
    ratings.merge(fit_around(fixed, with_ladder_));

    std::vector<Json> rows;
    rows.reserve(ratings.size());
    for (const auto& [name, rating] : ratings) rows.push_back(row_with({{"name", name}}, rating));
    std::ranges::sort(rows, {}, [](const Json& row) { return row["elo"].get<double>(); });
    Json played = Json::array();
    for (const auto* encounters : {&with_ladder_, &within_pool_}) {
      for (const Encounter& each : *encounters)
        played.push_back(
            {{"first", each.first}, {"second", each.second}, {"pentanomial", each.pairs}});
    }
    return {{"networks", Json::array()}, {"references", rows}, {"encounters", played}};
  }

 private:
  // Fewer of the slow games.
  int games_for(const Member& member) const {
    return std::max(games_ / static_cast<int>(1 + member.nodes / 1000), games_ / 6) + 1;
  }

  Encounter meet(const Member& first, const Member& second, int games) {
    const uint64_t seed = random_();
    const MatchOptions match{.games = games + games % 2,
                             .games_at_once = games_at_once_,
                             .threads = games_at_once_,
                             .seed = seed};
    const auto observe = [&](int /*number*/, const PlayedPair& /*pair*/) {
      observer_.progress(concat(first.name, " against ", second.name));
      return true;
    };
    return {first.name, second.name,
            run_match(first.factory, second.factory, match, observe).pairs};
  }

  const Observer& observer_;
  int games_, games_at_once_;
  Random random_;
  std::vector<Encounter> with_ladder_, within_pool_;
};

}  // namespace

Json measure_references(const std::vector<std::string>& players, const RateOptions& options,
                        const Observer& observer) {
  const std::string& stockfish = options.stockfish;
  std::vector<Member> pool;
  pool.reserve(players.size());
  for (const std::string& given : players) pool.push_back(network_member(given, observer.note));
  if (!stockfish.empty()) {
    const std::string engine = uci_engine_name(stockfish);
    for (const uint64_t nodes : {100, 300, 1000, 2000, 3000, 6000}) {
      pool.push_back({concat(engine, " at ", nodes, " nodes"), engine, nodes, [&stockfish, nodes] {
                        return make_uci_player({.command = stockfish, .limit = {nodes}});
                      }});
    }
  }
  Calibration calibration(options, observer);
  for (Member& member : pool) calibration.meet_ladder(member);
  calibration.meet_each_other(pool);
  return calibration.table(pool);
}

}  // namespace shahmat
