// Each kernel here has one planted fault, which must be caught in every order of the warps.
#include <ATen/ATen.h>

#include "base/error.h"
#include "nn/torch/address.h"
#include "tests/nn/warp/emulated_gpu.h"
#include "tests/support/support.h"

namespace shahmat::warp {
namespace {

constexpr Grid kTwoWarps{1, 2, 8192};

uint32_t thread_number() { return warp_in_block() * kLanes + lane(); }
uint32_t own_slot() { return 16 * thread_number(); }
uint32_t next_lanes_slot() { return own_slot() ^ 16; }
uint32_t other_warps_slot() { return own_slot() ^ (16 * kLanes); }

class Emulator : public testing::Test {
 protected:
  // The kernel has its fault if it is given false.
  static void expect_caught(const char* fault, const std::function<void(bool)>& kernel) {
    for (uint64_t seed = 0; seed < 8; ++seed) {
      Counts counts;
      emulate(kTwoWarps, [&] { kernel(true); }, seed, counts);
      EXPECT_THAT([&] { emulate(kTwoWarps, [&] { kernel(false); }, seed, counts); },
                  testing::ThrowsMessage<Error>(testing::AllOf(
                      testing::ContainsRegex(fault), testing::HasSubstr("emulator_test.cpp:"))));
    }
  }

  GlobalMemory memory;
  at::Tensor tensor = at::ones({2 * int64_t{kLanes}, 4}, at::kInt);
  Words* global = address<Words>(tensor);
};

TEST_F(Emulator, CatchesAReadOfUnwrittenMemory) {
  expect_caught("unwritten", [](bool sound) {
    if (sound || thread_number() != 40) store(own_slot(), Words{});
    sync_block();
    load_matrices(other_warps_slot());
  });
}

TEST_F(Emulator, CatchesRacesBetweenWarps) {
  expect_caught("race", [](bool sound) {
    store(own_slot(), Words{});
    sync_block();
    store(own_slot(), Words{});
    sound ? sync_block() : sync_warp();
    load_matrices(other_warps_slot());
  });
  expect_caught("race", [](bool sound) {
    store(own_slot(), Words{});
    sync_block();
    load<Words>(other_warps_slot());
    if (sound) sync_block();
    store(own_slot(), Words{});
  });
  expect_caught("race", [](bool sound) { store(sound ? own_slot() : 16 * lane(), Words{}); });
}

TEST_F(Emulator, CatchesARaceWithinAWarpThatOnlyShuffles) {
  expect_caught("race", [](bool sound) {
    store(own_slot(), Words{});
    sync_warp();
    load<Words>(next_lanes_slot());
    shuffle(lane(), 0);
    if (sound) sync_warp();
    store(own_slot(), Words{});
  });
}

TEST_F(Emulator, CatchesTheUseOfACopyThatMayNotHaveLanded) {
  expect_caught("before its copy has landed", [&](bool sound) {
    copy_async(own_slot(), global + thread_number());
    if (sound) wait_for_copies();
    sync_block();
    EXPECT_EQ(load<Words>(other_warps_slot()).at[3], 1);
  });
  // Its reader comes before it lands, or races with that.
  expect_caught("before its copy has landed|race", [&](bool sound) {
    copy_async(own_slot(), global + thread_number());
    sync_block();
    wait_for_copies();
    if (sound) sync_block();
    load<Words>(warp_in_block() == 0 ? other_warps_slot() : own_slot());
  });
}

TEST_F(Emulator, CatchesABarrierThatNotAllThreadsReach) {
  for (const uint32_t absent : {1U, kLanes}) {
    expect_caught("not all threads", [=](bool sound) {
      if (sound || thread_number() >= absent) sync_block();
    });
  }
  expect_caught("not all threads", [](bool sound) {
    const bool goes_apart = !sound && warp_in_block() == 0;
    if (goes_apart) sync_block();
    if (!goes_apart) sync_block();
  });
  expect_caught("not all threads", [](bool sound) {
    Floats sums{};
    if (sound || lane() != 7) multiply(sums, {}, 0, 0);
  });
}

TEST_F(Emulator, CatchesAccessesThatAreOutOfBoundsOrMisaligned) {
  expect_caught("outside every tensor",
                [&](bool sound) { fetch(global + thread_number() + (sound ? 0 : 1)); });
  expect_caught("outside every tensor",
                [&](bool sound) { put(global + thread_number() - (sound ? 0 : 1), Words{}); });
  expect_caught("past the end", [](bool sound) {
    store(kTwoWarps.shared_bytes - own_slot() - (sound ? 16 : 0), Words{});
  });
  expect_caught("misaligned", [](bool sound) { store(2 * own_slot() + (sound ? 0 : 8), Words{}); });
}

TEST_F(Emulator, CountsBankConflicts) {
  const auto conflicts = [](uint32_t stride, auto value) {
    Counts counts;
    emulate({1, 1, 8192}, [&] { store(stride * lane(), value); }, 1, counts);
    return counts.bank_conflicts["emulator_test.cpp"];
  };
  EXPECT_EQ(conflicts(4, 0U), 0);
  EXPECT_EQ(conflicts(8, 0U), 1);
  EXPECT_EQ(conflicts(128, 0U), 31);
  EXPECT_EQ(conflicts(128, Words{}), 4 * 7);
  EXPECT_EQ(conflicts(128 + 16, Words{}), 0);
}

TEST_F(Emulator, RunsTheWarpsInEitherOrder) {
  std::set<uint32_t> last_ones;
  for (uint64_t seed = 0; seed < 8; ++seed) {
    uint32_t last = 0;
    Counts counts;
    emulate(kTwoWarps, [&] { last = warp_in_block(); }, seed, counts);
    last_ones.insert(last);
  }
  EXPECT_EQ(last_ones.size(), 2);
}

}  // namespace
}  // namespace shahmat::warp
