#include "benchmarks/parts/benchmarks.h"

#include <cmath>

#include "base/error.h"
#include "base/stopwatch.h"
#include "engine/board/movegen.h"
#include "engine/notation/fen.h"
#include "engine/play/signature.h"
#include "engine/play/thinker.h"
#include "engine/search/hash_evaluator.h"
#include "nn/batching/queue_evaluator.h"
#include "nn/batching/simulated_device.h"
#include "nn/cpu/simd.h"
#include "nn/families/pieces/piece_inputs.h"
#include "nn/host/network_host.h"
#include "records/file/shard.h"
#include "records/game/policy_code.h"
#include "selfplay/throughput.h"
#include "training/config/run_config.h"
#include "training/step/torch_trainer.h"

namespace shahmat {
namespace {

constexpr std::array kPerftDepths{6, 5, 7};  // of kBenchPositions
constexpr double kSeconds = 3;

double per(uint64_t count, double unit) { return static_cast<double>(count) / unit; }

void bench_signature(Json& results) {
  const Signatures signatures = search_signatures();
  results["signature"] = signatures.adaptive;
  results["plain_signature"] = signatures.plain;
  results["gumbel_signature"] = signatures.gumbel;
  results["puct_root_signature"] = signatures.puct_root;
}

void bench_perft(Json& results) {
  const Stopwatch clock;
  uint64_t nodes = 0;
  for (size_t i = 0; i < kBenchPositions.size(); ++i)
    nodes += shahmat::perft(parse_fen(kBenchPositions[i]), kPerftDepths[i]);
  results["perft_nodes_per_second"] = per(nodes, clock.seconds());
}

void bench_search(const Network& network, Json& results) {
  constexpr size_t kBytes = size_t{1} << 30;
  const Game game;
  const Analysis free = Thinker(hash_evaluators(), {.bytes = kBytes, .search = SearchOptions{}})
                            .think(game.history(), {.nodes = 1000000});
  results["search_nodes_per_second"] = per(free.nodes, free.seconds);
  results["search_bytes_per_node"] =
      free.memory_share * per(kBytes, static_cast<double>(free.nodes));
  const Analysis play = Thinker(evaluators_on_cpu(network, Precision::Auto), {.bytes = kBytes})
                            .think(game.history(), {.seconds = 1});
  results["play_nodes_per_second"] = per(play.nodes, play.seconds);
}

// The time includes turning the games into a shard.
std::vector<GameRecord> bench_selfplay(const Network& network, const RunConfig& config,
                                       Json& results) {
  std::vector<GameRecord> games;
  uint64_t positions = 0;
  uint64_t evaluations = 0;
  Resignation resignation(config.worker.resignation);
  Selfplayer player(config.worker.games, resignation, 1, [&](GameRecord&& game) {
    positions += game.trained_positions();
    games.push_back(std::move(game));
  });
  player.use_network({evaluators_on_cpu(network, Precision::Auto)});
  const Stopwatch clock;
  while (clock.seconds() < kSeconds || games.empty()) evaluations += player.play();
  const size_t bytes = encode_shard(games).size();
  results["selfplay_positions_per_second"] = per(positions, clock.seconds());
  results["selfplay_evaluations_per_second"] = per(evaluations, clock.seconds());
  results["disk_bytes_per_position"] = per(bytes, static_cast<double>(positions));
  return games;
}

// The mean KL divergence of a stored policy target from the search's own.
double policy_storage_loss(const Network& network, const SelfplayOptions& options,
                           std::span<const GameRecord> games) {
  const auto evaluator = evaluators_on_cpu(network, Precision::Auto)();
  Search search(options.search, Search::bytes_for(options.simulations));
  GumbelRoot policy(options.gumbel, options.simulations);
  Random random(1);
  std::array<uint8_t, kMaxMoves> codes;
  std::array<float, kMaxMoves> stored;
  double total = 0;
  double positions = 0;
  const auto measure = [&](const Position& position, const MoveList& moves,
                           std::span<const uint8_t> /*policy*/) {
    const Decision decision = search_and_decide(policy, search, {&position, 1}, 0, random,
                                                [&](Leaf& leaf) { evaluator->evaluate(leaf); });
    encode_policy({decision.target.data(), moves.size()}, codes.data());
    decode_policy({codes.data(), moves.size()}, stored.data());
    for (size_t i = 0; i < moves.size(); ++i)
      total += decision.target[i] * std::log(decision.target[i] / stored[i]);
    ++positions;
  };
  for (const GameRecord& game : games.first(std::min<size_t>(games.size(), 20)))
    replay(game, measure);
  return total / positions;
}

// The times include drawing and encoding the batches.
void bench_learner(const Network& network, const RunConfig& config,
                   std::span<const GameRecord> games, Json& results) {
  use_torch_threads(1);
  ReplayWindow window({.held_out_share = 0});
  window.add("", games);
  results["window_bytes_per_position"] =
      per(window.bytes(), static_cast<double>(window.size(Training)));
  const auto samples_per_second = [&](Operators operators) {
    TrainerOptions options = config.trainer;
    options.operators = operators;
    const auto trainer = make_trainer(TrainerState::starting_from(network), options, {});
    TrainingBatch batch(*network.shape.encoder);
    Random random(1);
    const auto step = [&] {
      window.sample(Training, config.learner.batch, config.learner.augment, random, batch);
      if (!trainer->step(batch, config.schedule.learning_rate))
        throw Error("a training step was not finite");
    };
    step();
    const Stopwatch clock;
    uint64_t steps = 0;
    for (; clock.seconds() < kSeconds; ++steps) step();
    return per(steps * config.learner.batch, clock.seconds());
  };
  results["learner_samples_per_second"] = samples_per_second(Operators::ForTheCpu);
  results["stock_learner_samples_per_second"] = samples_per_second(Operators::Stock);
}

// Of the network given if it is of the preset's family, and else of the preset's with random
// weights.
void bench_evaluator(const std::string& preset, const Network& given, Json& results) {
  const Architecture usual = RunConfig(Settings::of_preset(preset)).shape;
  const Network network = given.shape.family == usual.family ? given : random_network(usual, 1);
  results[preset] = describe(network.shape);
  for (const Precision precision : {Precision::Fp32, Precision::Int16}) {
    results[concat(preset, '_', name_of(precision), "_per_second")] =
        evaluator_throughput(cpu_evaluators(network, precision), {.seconds = kSeconds});
  }
}

// Whether self-play can keep a simulated GPU busy. Padding does not count as work.
void bench_feed(Json& results) {
  const auto fed = [](const SimulatedDevice& device, int threads) {
    const Trial trial{.threads = threads, .seconds = 6};
    return selfplay_throughput(queue_evaluators({simulated_queue(device)}, threads), trial)
        .evaluations;
  };
  constexpr double kNoLimit = 1e8;
  const SimulatedDevice device;
  results["simulated_device"] =
      concat(device.evaluations_per_second, " evaluations/s in batches of ", device.batch_size,
             ", ", 1e6 * device.launch_seconds, " us to launch");
  results["simulated_busy_share"] = fed(device, 2) / device.evaluations_per_second;
  results["simulated_most_fed_per_second"] = fed({.evaluations_per_second = kNoLimit}, 2);

  SimulatedDevice slower{.evaluations_per_second = 200000, .encoder = &pieces::board_encoder()};
  results["one_thread_fed_pieces_per_second"] = fed(slower, 1);
  slower.evaluations_per_second = kNoLimit;
  results["one_thread_most_fed_pieces_per_second"] = fed(slower, 1);
}

}  // namespace

Json run_benchmarks(const std::vector<std::string>& parts, const Network& network) {
  const auto wanted = [&](const char* part) {
    return parts.empty() || std::ranges::count(parts, part) > 0;
  };
  const RunConfig config;
  Json results{{"simd", simd_target_name()}, {"network", describe(network.shape)}};
  if (wanted("perft")) bench_perft(results);
  if (wanted("search")) bench_search(network, results);
  if (wanted("selfplay") || wanted("learner")) {
    const auto games = bench_selfplay(network, config, results);
    if (wanted("selfplay"))
      results["stored_policy_divergence"] =
          policy_storage_loss(network, config.worker.games, games);
    if (wanted("learner")) bench_learner(network, config, games, results);
  }
  for (const char* family : {"pieces", "resnet", "transformer"}) {
    if (wanted(family)) bench_evaluator(family, network, results);
  }
  if (wanted("feed")) bench_feed(results);
  if (wanted("signature")) bench_signature(results);
  return results;
}

}  // namespace shahmat
