#include <ATen/ATen.h>
#include <torch/csrc/autograd/autograd.h>

#include "engine/board/movegen.h"
#include "nn/families/pieces/torch/found_records.h"
#include "nn/families/pieces/torch/token_operators.h"
#include "nn/probe/probe.h"
#include "tests/nn/networks.h"
#include "tests/nn/warp/emulated_gpu.h"
#include "tests/support/support.h"
#include "training/step/muon.h"
#include "training/step/training_check.h"

namespace shahmat {
namespace {

TEST(GpuOperators, FindTheRecordsThatTheHostEncodes) {
  std::vector<Game> games{game_of("fen R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - -"),
                          game_of("fen r3k2r/8/8/8/3Pp3/8/1p4p1/R3K2R b KQkq d3")};
  for (int seed = 0; seed < 300; ++seed) games.push_back(random_game(seed, seed % 150));
  InputBatch boards(pieces::board_encoder()), records(pieces::encoder());
  for (const Game& game : games) {
    for (InputBatch* batch : {&boards, &records})
      batch->add(game.history(), legal_moves(game.position()));
  }
  const InputTensors found = pieces::with_records(InputTensors::of(boards, at::kCPU));
  const InputTensors expected = InputTensors::of(records, at::kCPU);
  EXPECT_TRUE(found.positions.equal(expected.positions));
  EXPECT_TRUE(found.moves.equal(expected.moves));
  EXPECT_EQ(boards.encoder->clock_step, records.encoder->clock_step);
}

const Architecture kThreeHeads(pieces_family(),
                               {{"width", 48}, {"layers", 2}, {"sparse_width", 64}});

// Autograd on stock operators in fp32 is the referee, for each tensor by itself.
void expect_stock_gradient(const Architecture& shape, Precision precision, size_t positions,
                           double bar) {
  const auto gradient_by = [&](const TrainerOptions& options) {
    return gradient_of(trainers_on({}), probe_network(shape), options, positions);
  };
  const TensorValues expected = gradient_by({.operators = Operators::Stock});
  const TensorValues seen = gradient_by({.precision = precision, .operators = Operators::ForAGpu});
  const Layout layout = tensor_layout(shape);
  for (size_t i = 0; i < layout.size(); ++i) {
    if (!layout[i].is_learned()) continue;
    EXPECT_THAT(expected[i], testing::Contains(testing::Ne(0))) << layout[i].name;
    EXPECT_LT(relative_error({seen[i]}, {expected[i]}), bar) << layout[i].name;
  }
}

TEST(GpuOperators, GiveTheGradientOfStockOperators) {
  for (const Architecture& shape : {kUsualSparse, kThreeHeads})
    expect_stock_gradient(shape, Precision::Fp32, 40, 1e-3);
}

// Both kinds of attention get the same fp16 numbers, so they differ only by their own rounding.
TEST(GpuOperators, AttendOnTheTensorCoresAsPlainKernelsDo) {
  const warp::EmulatedGpu gpu;
  const TrainingBatch batch = probe_batch(pieces::board_encoder(), 19);
  const InputTensors inputs = pieces::with_records(InputTensors::of(batch.inputs, at::kCPU));
  const auto operators = pieces::gpu_operators(inputs);
  at::manual_seed(1);
  const at::Tensor parts = at::randn({19 * 32, 3 * 48}).to(at::kHalf);
  const at::Tensor biases = at::randn({pieces::kRelations, 3}).to(at::kHalf);
  const at::Tensor d_outputs = at::randn({19 * 32, 48}).to(at::kHalf) * operators->is_piece;
  const auto results_in = [&](at::ScalarType type) {
    const Tensors given{parts.to(type, false, true).requires_grad_(),
                        biases.to(type, false, true).requires_grad_()};
    const at::Tensor outputs = operators->attended(given[0], given[1]);
    Tensors results = torch::autograd::grad({outputs}, given, {d_outputs.to(type)});
    results.push_back(outputs.detach() * operators->is_piece);
    return results;
  };
  const Tensors expected = results_in(at::kFloat);
  EXPECT_EQ(warp::EmulatedGpu::take_counts().products, 0);
  const Tensors seen = results_in(at::kHalf);
  EXPECT_GT(warp::EmulatedGpu::take_counts().products, 0);
  for (size_t i = 0; i < expected.size(); ++i) {
    const auto largest = expected[i].abs().max().item<float>();
    EXPECT_GT(largest, 1);
    EXPECT_LT((seen[i] - expected[i]).abs().max().item<float>(), 0.002 * largest) << i;
  }
  expect_stock_gradient(kThreeHeads, Precision::Fp16, 19, 0.15);
}

TEST(GpuOperators, OrthogonaliseSmallMatricesTogetherAsAlone) {
  at::manual_seed(1);
  Tensors alone, together;
  for (const auto& [rows, columns] : {std::pair{8, 24}, {24, 8}, {16, 16}, {8, 24}, {4, 400}}) {
    alone.push_back(at::randn({rows, columns}));
    together.push_back(alone.back().clone());
  }
  orthogonalise(alone, false);
  orthogonalise(together, true);
  for (size_t i = 0; i < alone.size(); ++i) {
    EXPECT_NEAR(alone[i].square().mean().sqrt().item<float>(), 0.2, 0.06) << i;
    EXPECT_TRUE(together[i].allclose(alone[i], 1e-3, 1e-4)) << i;
  }
}

}  // namespace
}  // namespace shahmat
