#include <zlib.h>

#include "tests/nn/networks.h"
#include "tests/nn/simd_targets.h"
#include "tests/support/outputs.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

// Lc0 printed these, to within 0.004.
TEST(AttentionEvaluator, GivesLc0sOutputsOnEveryTarget) {
  REQUIRE_DATA("lc0");
  for (const char* name : kOutsideAttentionNetworks) {
    const Outputs expected = Outputs::in_lc0(name);
    for (const Precision precision : {Precision::Fp32, Precision::Int16}) {
      const EvaluatorFactory evaluators = cpu_evaluators(outside_network(name), precision);
      for_each_target([&] { EXPECT_LT(expected.error_of(evaluators), 5e-3) << name; });
    }
  }
}

TEST(AttentionEvaluator, ShowsAnOverflowAndForgetsIt) {
  // Only a half-move clock above 0 passes the largest float.
  Network network = lively_network(kAttentionShapes[1]);
  network.tensor("embedding.weight")[109] = 1e38F;
  const auto evaluator = cpu_evaluators(network, Precision::Fp32)();
  const Leaf before = evaluated(*evaluator, Game());
  EXPECT_TRUE(before.is_finite());
  EXPECT_FALSE(evaluated(*evaluator, game_of("fen 4k3/8/8/8/8/8/8/R3K3 w - - 99 80")).is_finite());
  EXPECT_EQ(evaluated(*evaluator, Game()).wdl.win, before.wdl.win);
}

TEST(Transformer, HasLc0sPositionalMap) {
  const std::vector<float> map = positional_map();
  const std::vector<int8_t> bytes(map.begin(), map.end());
  EXPECT_EQ(crc32(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()), 0xA12428A6);
}

TEST(Transformer, MayBeAsLargeAsBt4ButNotAsLargeAsItsSettingsAllow) {
  const auto refusal_of = [](const Architecture::Values& sizes) {
    return refusal([&] { check_shape(Architecture(transformer_family(), sizes)); });
  };
  EXPECT_EQ(refusal_of({{"width", 1024},
                        {"layers", 15},
                        {"heads", 32},
                        {"ffn_width", 1536},
                        {"dense_width", 512},
                        {"smolgen_channels", 32},
                        {"smolgen_hidden", 256},
                        {"smolgen_size", 256}}),
            "(accepted)");
  EXPECT_THAT(refusal_of({{"width", 4096}, {"layers", 64}}),
              testing::HasSubstr("limit is 500 million"));
  EXPECT_THAT(refusal_of({{"width", 100}, {"heads", 3}}),
              testing::HasSubstr("no multiple of its 3 heads"));
}

}  // namespace
}  // namespace shahmat
