#include "training/ladder/trial.h"

#include "arena/match.h"
#include "arena/sprt.h"
#include "selfplay/throughput.h"

namespace shahmat {
namespace {

// A clear result ends the match early. Otherwise the score decides.
constexpr Sprt kClearResult{.elo0 = -10, .elo1 = 10, .alpha = 0.02, .beta = 0.02};

// The successor's evaluations a second in self-play, over the other's. A clock on so short a move
// would measure only noise, and a GPU's latency.
double speed_ratio(const std::array<const Network*, 2>& networks, const RunConfig& config,
                   const Venue& venue) {
  constexpr int kRounds = 4;
  std::array<std::optional<NetworkHost>, 2> hosts;
  std::array<EvaluatorFactory, 2> evaluators;
  for (const size_t i : {0, 1}) {
    evaluators[i] =
        hosts[i]
            .emplace(venue.compute, config.worker.batch, venue.threads, venue.observer.note)
            .load(*networks[i]);
  }
  // In turns, since a machine's speed drifts.
  std::array<double, 2> rates{};
  for (int round = 0; round < 2 * kRounds && !venue.stop.stop_requested(); ++round) {
    const size_t i = round % 2;
    const double seconds = venue.compute.shares_batches(networks[i]->shape) ? 1 : 0.25;
    rates[i] += selfplay_throughput(evaluators[i], {venue.threads, seconds}, config.worker.games)
                    .evaluations;
  }
  return rates[0] > 0 && rates[1] > 0 ? rates[0] / rates[1] : 1;
}

}  // namespace

std::optional<LadderMatch> hold_trial(const Network& successor, const Network& predecessor,
                                      const RunConfig& config, uint64_t seed, const Venue& venue) {
  const LadderOptions& options = config.ladder;
  if (options.match == LadderOptions::Never) return LadderMatch{.won = true};
  const double ratio = options.match == LadderOptions::EqualTime
                           ? speed_ratio({&successor, &predecessor}, config, venue)
                           : 1;
  const auto nodes_by = [&](double factor) {
    return static_cast<uint64_t>(std::max(1.0, std::round(options.nodes * std::sqrt(factor))));
  };
  LadderMatch match{.nodes = nodes_by(ratio), .predecessor_nodes = nodes_by(1 / ratio)};

  const int at_once =
      std::max(games_rated_at_once(venue.compute, successor.shape, options.games, venue.threads),
               games_rated_at_once(venue.compute, predecessor.shape, options.games, venue.threads));
  const auto player = [&](const Network& network, uint64_t nodes) -> PlayerFactory {
    return [evaluators = playing_evaluators(network, venue.compute.first_device_alone(), at_once,
                                            venue.observer.note),
            nodes] { return make_search_player(evaluators, {nodes}); };
  };
  MatchScore score;
  const auto observe = [&](int /*number*/, const PlayedPair& pair) {
    score.add(outcomes_of(pair));
    venue.observer.progress(concat(describe(successor.shape), " against ",
                                   describe(predecessor.shape), ": ", score.games(), '/',
                                   options.games, " games"));
    return kClearResult.verdict(score.pairs) == Sprt::Verdict::Undecided;
  };
  run_match(player(successor, match.nodes), player(predecessor, match.predecessor_nodes),
            {.games = options.games,
             .games_at_once = at_once,
             .threads = venue.threads,
             .rules = {.adjudication = {.win = {{500, 4}}, .draw = {{10, 8, 40}}}},
             .seed = seed,
             .stop = venue.stop},
            observe);
  if (venue.stop.stop_requested()) return std::nullopt;
  match.games = score.games();
  match.score = score.score();
  match.won = match.score > 0.5;
  return match;
}

}  // namespace shahmat
