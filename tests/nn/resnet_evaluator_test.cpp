#include "nn/families/resnet/cpu/resnet_evaluator.h"

#include "tests/nn/networks.h"
#include "tests/nn/simd_targets.h"
#include "tests/support/outputs.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

TEST(ResnetEvaluator, GivesLc0sOutputsOnEveryTarget) {
  REQUIRE_DATA("lc0");
  const Outputs expected = Outputs::in_lc0("maia-1500");
  const EvaluatorFactory exact = resnet_evaluators(maia(), Precision::Fp32);
  const EvaluatorFactory fast = resnet_evaluators(maia(), Precision::Int16);
  for_each_target([&] {
    EXPECT_LT(expected.error_of(exact), 1e-4);
    EXPECT_LT(expected.error_of(fast), 5e-3);
  });
}

TEST(ResnetEvaluator, KeepsItsPrecisionInIntegersAtAnyScale) {
  for (const float scale : {1e-4F, 1e6F}) {
    Network network = lively_network(kTinyResnet);
    for (const char* name : {"value.conv.gamma", "value.conv.beta"}) {
      for (float& value : network.tensor(name)) value *= scale;
    }
    for (float& weight : network.tensor("value.hidden.weight")) weight /= scale;
    EXPECT_LT(Outputs::of(resnet_evaluators(network, Precision::Fp32))
                  .error_of(resnet_evaluators(network, Precision::Int16)),
              5e-3);
  }
}

TEST(ResnetEvaluator, ShowsAnOverflowInItsOutputs) {
  Network network = lively_network(kTinyResnet);
  for (const char* name : {"stem.gamma", "block0.conv1.gamma"})
    std::ranges::fill(network.tensor(name), 1e30F);
  for (const Precision precision : {Precision::Fp32, Precision::Int16})
    EXPECT_FALSE(
        std::isfinite(evaluated(*resnet_evaluators(network, precision)(), Game()).wdl.win));
}

}  // namespace
}  // namespace shahmat
