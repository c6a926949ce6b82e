#include "nn/models/model.h"

#include <ATen/ATen.h>
#include <torch/csrc/autograd/autograd.h>

#include "engine/board/movegen.h"
#include "nn/encoding/lc0_planes.h"
#include "nn/file/network_file.h"
#include "tests/nn/networks.h"
#include "tests/support/support.h"
#include "training/step/muon.h"

namespace shahmat {
namespace {

TEST(SparseModel, ANetworkFromBeforeTheMoveLayerCanLearnToUseIt) {
  const Game game = random_game(1, 20);
  InputBatch batch(*kUsualSparse.encoder);
  batch.add(game.history(), legal_moves(game.position()));
  for (const char* name : {"sparse.net", "attacks-2.net"}) {
    const Model model(read_network(source_path("tests/fixtures/format-1") / name), {},
                      Operators::ForTheCpu);
    for (const at::Tensor& tensor : model.tensors()) tensor.set_requires_grad(true);
    const Heads heads = model.forward(batch, Pass::Train);
    const Tensors gradients =
        torch::autograd::grad({heads.at(kPolicyHead).sin().sum() + heads.at(kWdlHead)[0][0]},
                              {model.tensors()[MoveOutputs]});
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
  muon_step(kTinyResnet, weights, FlatTensors(kTinyResnet, at::kCPU, values), momentum,
            at::ones({}), 0, at::ones({}, at::kBool));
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

}  // namespace
}  // namespace shahmat
