#include "training/window/batch_supply.h"

#include "nn/encoding/lc0_planes.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

TEST(BatchSupply, GivesTheSameBatchesWithAnyThreadsAndAfterResuming) {
  ReplayWindow window({});
  window.add("", play_games(3));
  const auto options = [](size_t threads) {
    return BatchOptions{&lc0_encoder(), 11, 2, true, threads};
  };
  BatchSupply plain(window, options(0), 5);
  auto ahead = std::make_unique<BatchSupply>(window, options(3), 5);
  std::vector<float> last;
  for (size_t left = 12; left > 0; --left) {
    if (left == 7) ahead = std::make_unique<BatchSupply>(window, options(2), ahead->random_state());
    const BatchSupply::Parts& expected = plain.take(left);
    const BatchSupply::Parts& seen = ahead->take(left);
    EXPECT_EQ(seen[0].inputs.size + seen[1].inputs.size, 11);
    const auto moves_of = [](const InputBatch& inputs) {
      return std::span(inputs.moves).first(inputs.move_starts.back() * inputs.encoder->move_bytes);
    };
    EXPECT_TRUE(std::ranges::equal(moves_of(seen[1].inputs), moves_of(expected[1].inputs)));
    EXPECT_NE(seen[1].wdl, last);
    last = seen[1].wdl;
  }
  EXPECT_TRUE(ahead->halve_parts());
  EXPECT_EQ(ahead->take(1).size(), 4);
  EXPECT_FALSE(ahead->halve_parts());
}

}  // namespace
}  // namespace shahmat
