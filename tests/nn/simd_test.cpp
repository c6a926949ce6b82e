#include "engine/board/movegen.h"
#include "engine/notation/fen.h"
#include "nn/families/sparse/cpu/row_kernels.h"
#include "nn/families/sparse/cpu/sparse_evaluator.h"
#include "nn/families/sparse/inputs/sparse_features.h"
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

TEST(SparseEvaluator, FollowsTheDefinitionOnEveryTarget) {
  const std::array networks{lively_network(sparse_of(64)), lively_network(sparse_of(192)),
                            lively_network(sparse_of(256))};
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

auto near(const std::vector<float>& expected) {
  return testing::Pointwise(testing::FloatNear(1e-4F), expected);
}

TEST(RowKernels, AgreeWithPlainLoopsOnEveryTarget) {
  constexpr size_t kWidth = 192;
  Random random(1);
  std::vector<float> table(5 * kWidth);
  for (float& value : table) value = random.uniform() - 0.5F;
  const std::vector<uint16_t> rows{3, 0, 3, 2};
  const std::vector<float> factors{0.5F, -2, 1, 3};
  const std::vector<float> vector(table.end() - kWidth, table.end());

  std::vector<float> sum(kWidth), mix(kWidth), dots(rows.size()), added = table, spread = table;
  for (size_t i = 0; i < rows.size(); ++i) {
    for (size_t unit = 0; unit < kWidth; ++unit) {
      const size_t at = rows[i] * kWidth + unit;
      sum[unit] += table[at];
      mix[unit] += factors[i] * table[at];
      dots[i] += table[at] * vector[unit];
      added[at] += vector[unit];
      spread[at] += factors[i] * vector[unit];
    }
  }
  for_each_target([&] {
    const RowKernels kernels = simd_row_kernels();
    std::vector<float> out(kWidth);
    kernels.sum_rows(table.data(), kWidth, rows, out.data());
    EXPECT_THAT(out, near(sum));
    kernels.mix_rows(table.data(), kWidth, rows, factors.data(), out.data());
    EXPECT_THAT(out, near(mix));
    out.resize(rows.size());
    kernels.dot_rows(table.data(), kWidth, rows, vector.data(), out.data());
    EXPECT_THAT(out, near(dots));
    kernels.add_to_rows((out = table).data(), kWidth, rows, vector.data());
    EXPECT_THAT(out, near(added));
    kernels.spread_to_rows((out = table).data(), kWidth, rows, factors.data(), vector.data());
    EXPECT_THAT(out, near(spread));
  });
}

TEST(RowKernels, RunTheMoveLayerAsPlainLoopsDoOnEveryTarget) {
  constexpr size_t kUnits = sparse::kMoveUnits;
  Random random(1);
  const auto numbers = [&](size_t size) {
    std::vector<float> values(size);
    for (float& value : values) value = random.uniform() - 0.5F;
    return values;
  };
  const std::vector<sparse::MoveFeatures> moves{{0, {0, 1, 2, 3, 4, 5, 6, 7}},
                                                {0, {9, 8, 2, 3, 4, 1, 1, 0}}};
  const std::vector<float> rows = numbers(10 * kUnits), outputs = numbers(2 * kUnits),
                           context = numbers(kUnits), d_logits = numbers(2), d_worths = numbers(2);

  std::vector<float> logits(2), worths(2), d_rows(rows.size()), d_outputs(outputs.size()),
      d_context(kUnits);
  for (size_t m = 0; m < moves.size(); ++m) {
    for (size_t unit = 0; unit < kUnits; ++unit) {
      float sum = context[unit];
      for (const size_t row : moves[m].classes) sum += rows[row * kUnits + unit];
      if (sum <= 0) continue;
      logits[m] += sum * outputs[unit];
      worths[m] += sum * outputs[kUnits + unit];
      d_outputs[unit] += sum * d_logits[m];
      d_outputs[kUnits + unit] += sum * d_worths[m];
      const float d_sum = d_logits[m] * outputs[unit] + d_worths[m] * outputs[kUnits + unit];
      d_context[unit] += d_sum;
      for (const size_t row : moves[m].classes) d_rows[row * kUnits + unit] += d_sum;
    }
  }
  for_each_target([&] {
    const RowKernels kernels = simd_row_kernels();
    const RowKernels::MoveLayer layer{rows.data(), outputs.data(), context.data(), moves};
    std::vector<float> first(2), second(2), to_rows(rows.size()), to_outputs(outputs.size()),
        to_context(kUnits, 7);
    kernels.move_layer(layer, first.data(), second.data());
    EXPECT_THAT(first, near(logits));
    EXPECT_THAT(second, near(worths));
    kernels.move_layer_gradients(layer, d_logits.data(), d_worths.data(),
                                 {to_rows.data(), to_outputs.data(), to_context.data()});
    EXPECT_THAT(to_rows, near(d_rows));
    EXPECT_THAT(to_outputs, near(d_outputs));
    EXPECT_THAT(to_context, near(d_context));
  });
}

}  // namespace
}  // namespace shahmat
