#include "base/host/pinned_folder.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "base/error.h"
#include "base/host/writing.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

const auto kSaysMoved = testing::ThrowsMessage<Error>(testing::HasSubstr("moved or deleted"));

TEST(PinnedFolder, IsNotMadeAgainByAnyKindOfWrite) {
  const Scratch scratch;
  const fs::path run = scratch / "run";
  claim_directory(run / "learners/1");
  {
    const PinnedFolder pinned(run / "learners/1");
    write_atomically(run / "new/below/file", "x");
    fs::rename(run, scratch / "moved");

    EXPECT_THAT([&] { append_to_file(run / "learners/taken/games", "x"); }, kSaysMoved);
    EXPECT_THAT([&] { write_atomically(run / "nets/1", "x"); }, kSaysMoved);
    EXPECT_THAT([&] { claim_directory(run / "games"); }, kSaysMoved);
    EXPECT_FALSE(fs::exists(run));
    write_atomically(scratch / "ru/file", "x");
    write_atomically(scratch / "run-2/file", "x");
  }
  write_atomically(run / "nets/1", "x");
}

TEST(PinnedFolder, StaysAwayWhateverTheMomentOfItsMove) {
  const Scratch scratch;
  for (int trial = 0; trial < 100; ++trial) {
    const fs::path run = scratch / concat("run", trial);
    claim_directory(run);
    const PinnedFolder pinned(run);
    std::atomic<int> written = 0;
    std::jthread writer([&] {
      const auto write_for_ever = [&] {
        for (;; ++written)
          write_atomically(run / concat(written.load(), "/a/b"), "x", Durability::Volatile);
      };
      EXPECT_THAT(write_for_ever, kSaysMoved);
    });
    while (written <= trial % 3) std::this_thread::yield();
    fs::rename(run, scratch / concat("moved", trial));
    writer.join();
    ASSERT_FALSE(fs::exists(run));
  }
}

}  // namespace
}  // namespace shahmat
