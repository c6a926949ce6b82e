#include <barrier>
#include <numeric>

#include "base/threads.h"
#include "nn/families/resnet/kernels/kernels.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

// One of as many threads as a warp has.
struct WarpThread {
  static constexpr uint32_t kSize = 32;
  struct Shared {
    std::array<float, kSize> given{};
    std::barrier<> together{kSize};
  };

  uint32_t member() const { return own; }
  float highest(float value) const { return std::ranges::max(of_all(value)); }
  float total(float value) const {
    const auto all = of_all(value);
    return std::accumulate(all.begin(), all.end(), 0.0F);
  }

  std::array<float, kSize> of_all(float value) const {
    shared.given[own] = value;
    shared.together.arrive_and_wait();
    const auto all = shared.given;
    shared.together.arrive_and_wait();
    return all;
  }

  uint32_t own;
  Shared& shared;
};

TEST(Kernels, GiveTheSoftmaxOfAnyNumberOfMovesWhenAWarpSharesThem) {
  constexpr uint32_t kOutputs = 256;
  const std::vector<uint32_t> starts{0, 1, 32, 32, 64, 97, 315, 355};
  const size_t positions = starts.size() - 1;
  Random random(1);
  std::vector<float> logits(positions * kOutputs);
  for (float& logit : logits) logit = 100 + 8 * random.uniform();
  std::vector<uint16_t> outputs(starts.back());
  for (uint16_t& output : outputs) output = random.below(kOutputs);
  logits[(positions - 1) * kOutputs + outputs.back()] = NAN;
  std::vector<int16_t> places(kOutputs);
  std::iota(places.begin(), places.end(), 0);
  const std::vector<float> zeros(kOutputs);

  std::vector<float> values(4 * positions, -1);
  std::vector<float> priors(outputs.size());
  const kernels::Logits<float> even{zeros.data(), zeros.data(), 0, 3};
  const kernels::FinishOutputs<float> kernel{{logits.data(), zeros.data(), kOutputs, 1},
                                             even,
                                             even,
                                             places.data(),
                                             starts.data(),
                                             outputs.data(),
                                             1,
                                             values.data(),
                                             priors.data()};
  WarpThread::Shared shared;
  std::atomic<bool> failed = false;
  run_in_parallel(WarpThread::kSize, failed, [&](int thread) {
    for (uint32_t position = 0; position < positions; ++position)
      kernel(position, WarpThread{static_cast<uint32_t>(thread), shared});
  });

  for (size_t position = 0; position + 1 < positions; ++position) {
    const auto power = [&](size_t move) {
      return std::exp(double{logits[position * kOutputs + outputs[move]]});
    };
    double total = 0;
    for (size_t move = starts[position]; move < starts[position + 1]; ++move) total += power(move);
    for (size_t move = starts[position]; move < starts[position + 1]; ++move)
      EXPECT_NEAR(priors[move], power(move) / total, 1e-6);
    EXPECT_FLOAT_EQ(values[4 * position], total > 0 ? 1.0F / 3 : -1);
  }
  EXPECT_TRUE(std::isnan(values[4 * (positions - 1)]));
}

}  // namespace
}  // namespace shahmat
