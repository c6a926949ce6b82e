#include "nn/torch/model.h"

#include <ATen/ATen.h>
#include <torch/csrc/autograd/autograd.h>

#include "engine/board/movegen.h"
#include "nn/cpu/simd.h"
#include "nn/cpu/sparse_evaluator.h"
#include "nn/file/network_file.h"
#include "nn/torch/torch_evaluator.h"
#include "tests/nn/networks.h"
#include "tests/support/support.h"
#include "training/step/muon.h"

namespace shahmat {
namespace {

void expect_same_outputs(const Leaf& a, const Leaf& b, float tolerance) {
  EXPECT_NEAR(a.wdl.win, b.wdl.win, tolerance);
  EXPECT_NEAR(a.wdl.loss, b.wdl.loss, tolerance);
  EXPECT_NEAR(a.moves_left, b.moves_left, 100 * tolerance);
  for (size_t i = 0; i < a.moves.size(); ++i) EXPECT_NEAR(a.priors[i], b.priors[i], tolerance);
}

TEST(SparseModel, TheFusedAndThePackedOneMatchStockOperators) {
  InputBatch batch(Family::Sparse);
  for (int seed = 0; seed < 50; ++seed) {
    const Game game = random_game(seed, 3 * seed);
    batch.add(game.history(), legal_moves(game.position()));
  }
  const Network network = lively_network({Family::Sparse, 192});
  const auto outputs_and_gradients = [&](const Arithmetic& arithmetic) {
    const Model model(network, {}, arithmetic);
    for (const at::Tensor& tensor : model.tensors()) tensor.set_requires_grad(true);
    const ModelOutputs outputs = model.forward(batch, Pass::Train);
    const at::Tensor loss =
        outputs.policy.sin().sum() + outputs.wdl.sin().sum() + outputs.moves_left.square().sum();
    Tensors all = torch::autograd::grad({loss}, model.tensors());
    all.insert(all.end(), {outputs.policy, outputs.wdl, outputs.moves_left});
    return all;
  };
  const Tensors stock = outputs_and_gradients({});
  for (const auto& [threads, arithmetic] : {std::pair{1, Arithmetic{simd_row_kernels()}},
                                            {3, {simd_row_kernels()}},
                                            {1, {.packed_rows = true}}}) {
    use_torch_threads(threads);
    const Tensors fused = outputs_and_gradients(arithmetic);
    for (size_t i = 0; i < stock.size(); ++i) {
      EXPECT_GT(stock[i].abs().max().item<float>(), 0.1) << i;
      EXPECT_TRUE(at::allclose(fused[i], stock[i], 1e-4, 1e-4)) << i;
    }
  }
}

TEST(SparseModel, TheIntegerEvaluatorMatchesLibTorch) {
  const Network network = lively_network({});
  const auto fast = sparse_evaluators(network)();
  const auto reference = torch_evaluators(network, {})();
  for (int seed = 0; seed < 50; ++seed) {
    const Game game = random_game(seed, 3 * seed);
    expect_same_outputs(evaluated(*fast, game), evaluated(*reference, game), 3e-3F);
  }
}

TEST(SparseModel, ANetworkFromBeforeTheMoveLayerCanLearnToUseIt) {
  const Game game = random_game(1, 20);
  InputBatch batch(Family::Sparse);
  batch.add(game.history(), legal_moves(game.position()));
  for (const char* name : {"sparse.net", "attacks-2.net"}) {
    const Model model(read_network(source_path("tests/fixtures/format-1") / name), {},
                      {simd_row_kernels()});
    for (const at::Tensor& tensor : model.tensors()) tensor.set_requires_grad(true);
    const ModelOutputs outputs = model.forward(batch, Pass::Train);
    const Tensors gradients = torch::autograd::grad(
        {outputs.policy.sin().sum() + outputs.wdl[0][0]}, {model.tensors()[MoveOutputs]});
    EXPECT_GT(gradients[0].abs().amax(1).min().item<float>(), 0.01) << name;
  }
}

TEST(FlatTensors, KeepAConvolutionsChannelsLastAndGiveBackWhatTheyWereGiven) {
  const TensorValues values = lively_network(kTinyResnet).tensors;
  const FlatTensors tensors(kTinyResnet, at::kCPU, values);
  EXPECT_TRUE(tensors.each()[0].is_contiguous(at::MemoryFormat::ChannelsLast));
  EXPECT_EQ(tensors.each()[0][1][2][0][1].item<float>(), values[0][(kInputPlanes + 2) * 9 + 1]);
  const auto snapshot = tensors.snapshot();
  tensors.all().zero_();
  EXPECT_TRUE(snapshot() == values);
}

// A singular value decomposition is the referee.
TEST(Muon, StepsAlongTheGradientWithItsSingularValuesMadeEqual) {
  const FlatTensors weights(kTinyResnet, at::kCPU), momentum(kTinyResnet, at::kCPU);
  const TensorValues values = lively_network(kTinyResnet).tensors;
  const FlatTensors gradient(kTinyResnet, at::kCPU, values);
  muon_step(kTinyResnet, weights, FlatTensors(kTinyResnet, at::kCPU, values), momentum, 1, 0,
            at::ones({}, at::kBool));
  const std::vector<TensorSpec> layout = tensor_layout(kTinyResnet);
  for (size_t i = 0; i < layout.size(); ++i) {
    SCOPED_TRACE(layout[i].name);
    if (layout[i].dims.size() == 1 || layout[i].name.ends_with("out.weight") ||
        layout[i].name.ends_with("se2.weight")) {
      EXPECT_EQ(weights.each()[i].abs().max().item<float>(), 0);
      continue;
    }
    const auto [left, singular, right] = at::linalg_svd(gradient.each()[i].flatten(1), false);
    const at::Tensor seen = left.mT().mm(-weights.each()[i].flatten(1)).mm(right.mT()) /
                            (0.2 * std::sqrt(std::max(left.size(0), right.size(1))));
    EXPECT_LT((seen - at::eye(seen.size(0))).abs().max().item<float>(), 0.35);
  }
}

TEST(TorchEvaluator, GivesInBatchesWhatItGivesAlone) {
  const auto evaluator = torch_evaluators(lively_network(kTinyResnet), {})();
  std::array<Game, 6> games;
  std::array<Leaf, 6> leaves;
  std::array<Leaf*, 6> pointers{};
  for (int i = 0; i < 6; ++i) {
    games[i] = random_game(i, 20 * i);
    leaves[i].history = games[i].history();
    leaves[i].moves = legal_moves(games[i].position());
    pointers[i] = &leaves[i];
  }
  evaluator->submit(std::span(pointers).first(4));
  evaluator->submit(std::span(pointers).last(2));
  evaluator->collect();
  evaluator->collect();
  for (int i = 0; i < 6; ++i)
    expect_same_outputs(leaves[i], evaluated(*evaluator, games[i]), 1e-4F);
}

TEST(TorchEvaluator, GivesOnAGpuWhatItGivesOnTheCpu) {
  if (gpu_count() == 0) GTEST_SKIP() << "no GPU";
  for (const NetworkShape& shape : {NetworkShape{}, kTinyResnet}) {
    const Network network = lively_network(shape);
    const Game game = random_game(1, 30);
    expect_same_outputs(evaluated(*torch_evaluators(network, {0})(), game),
                        evaluated(*torch_evaluators(network, {})(), game), 1e-2F);
  }
}

}  // namespace
}  // namespace shahmat
