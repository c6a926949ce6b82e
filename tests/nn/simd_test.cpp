#include "engine/board/movegen.h"
#include "engine/notation/fen.h"
#include "nn/families/sparse/cpu/sparse_evaluator.h"
#include "nn/families/sparse/inputs/sparse_features.h"
#include "nn/families/sparse/sparse_family.h"
#include "tests/nn/networks.h"
#include "tests/nn/simd_targets.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

// The network's definition, in doubles: win, draw, loss, then the priors.
std::vector<double> by_definition(const Network& network, const Position& position) {
  sparse::Features features;
  sparse::extract_features(position, legal_moves(position), features);
  const size_t width = network.shape["width"];
  std::vector<double> dots(features.outputs.size());
  for (size_t unit = 0; unit < width; ++unit) {
    double sum = 0;
    for (const size_t row : features.inputs) sum += network.tensors[InputRows][row * width + unit];
    for (size_t i = 0; i < dots.size(); ++i)
      dots[i] += std::pow(std::clamp(sum, 0.0, 1.0), 2) *
                 network.tensors[OutputRows][features.outputs[i] * width + unit];
  }
  const size_t moves = features.moves.size();
  std::vector<double> outputs(3 + moves);
  double sum_of_powers = 0;
  double weighted_worths = 0;
  for (size_t i = 0; i < moves; ++i) {
    const auto& classes = features.moves[i].classes;
    double logit = dots[features.moves[i].origin] + dots[dots.size() - moves + i];
    for (size_t c = 0; c < sparse::kScalarsPerMove; ++c)
      logit += network.tensors[MoveClasses][classes[c]];
    double worth = 0;
    for (size_t unit = 0; unit < sparse::kMoveUnits; ++unit) {
      double sum = dots[sparse::kHeadRows + unit];
      for (const size_t row : classes)
        sum += network.tensors[MoveRows][row * sparse::kMoveUnits + unit];
      logit += std::max(sum, 0.0) * network.tensors[MoveOutputs][unit];
      worth += std::max(sum, 0.0) * network.tensors[MoveOutputs][sparse::kMoveUnits + unit];
    }
    outputs[3 + i] = logit;
    sum_of_powers += std::exp(logit);
    weighted_worths += std::exp(logit) * worth;
  }
  double advantage =
      weighted_worths / sum_of_powers + network.tensors[ChoiceWeight][0] * std::log(sum_of_powers);
  for (const size_t row : features.inputs) advantage += network.tensors[InputValues][row];
  for (int head = 0; head < 3; ++head)
    outputs[head] = dots[head] + network.tensors[HeadBiases][head] + advantage * (1 - head);
  for (const std::span<double> part :
       {std::span(outputs).first(3), std::span(outputs).subspan(3)}) {
    double total = 0;
    for (double& entry : part) total += entry = std::exp(entry);
    for (double& entry : part) entry /= total;
  }
  return outputs;
}

// Long training leaves such rows.
Network with_large_move_rows(Network network) {
  const float factor = 100 / std::ranges::max(network.tensors[MoveRows]);
  for (float& weight : network.tensors[MoveRows]) weight *= factor;
  for (float& weight : network.tensors[MoveOutputs]) weight /= factor;
  return network;
}

TEST(SparseEvaluator, FollowsTheDefinitionOnEveryTarget) {
  const std::array networks{lively_network(sparse_of(64)), lively_network(sparse_of(192)),
                            lively_network(sparse_of(256)),
                            with_large_move_rows(lively_network(kUsualSparse))};
  for_each_target([&] {
    for (const Network& network : networks) {
      const auto evaluator = sparse_evaluators(network)();
      for (int seed = 0; seed < 12; ++seed) {
        const Game game = seed == 0
                              ? game_of("fen R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - -")
                              : random_game(seed, 13 * seed);
        const Leaf leaf = evaluated(*evaluator, game);
        std::vector<double> outputs{leaf.wdl.win, leaf.wdl.draw, leaf.wdl.loss};
        outputs.insert(outputs.end(), leaf.priors.begin(), leaf.priors.begin() + leaf.moves.size());
        EXPECT_THAT(outputs, testing::Pointwise(testing::DoubleNear(3e-3),
                                                by_definition(network, game.position())));
      }
    }
  });
}

TEST(SparseEvaluator, TreatsTheColoursAlike) {
  const auto evaluator = sparse_evaluators(lively_network(kUsualSparse))();
  for (int seed = 0; seed < 40; ++seed) {
    const Position position = seed == 0 ? parse_fen("8/1P6/8/8/8/5k2/8/7K w - - 0 1")
                                        : random_game(seed, 4 * seed).position();
    const Leaf leaf = evaluated(*evaluator, Game(position));
    const Leaf mirror = evaluated(*evaluator, Game(colors_swapped(position)));
    EXPECT_NEAR(leaf.wdl.value(), mirror.wdl.value(), 1e-5);
    for (size_t i = 0; i < leaf.moves.size(); ++i) {
      const Move image(leaf.moves[i].from() ^ 56, leaf.moves[i].to() ^ 56, leaf.moves[i].kind());
      EXPECT_NEAR(leaf.priors[i],
                  mirror.priors.at(std::ranges::find(mirror.moves, image) - mirror.moves.begin()),
                  1e-5);
    }
  }
}

TEST(SparseEvaluator, DoesNotOverflowOnHugeWeights) {
  Network network = random_network(kUsualSparse, 1);
  std::ranges::fill(network.tensors[InputRows], 5.0F);
  std::ranges::fill(network.tensors[OutputRows], 0.0F);
  // Nine pieces choose the second set of heads.
  const size_t width = network.shape["width"];
  std::fill_n(&network.tensors[OutputRows][sparse::kPhaseRows * width], width, 100.0F);
  EXPECT_NEAR(
      evaluated(*sparse_evaluators(network)(), game_of("fen 7k/8/8/8/8/8/PP6/KQQQQQ2 w - - 0 1"))
          .wdl.win,
      1, 1e-6);
}

}  // namespace
}  // namespace shahmat
