#pragma once

#include <array>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/files.h"
#include "records/game/game_record.h"

namespace shahmat {

// Remembers which shard first brought each of the last million games or more, so that a copy of a
// game in another shard is not learned from. The first shard itself may be read again, as it is
// after a restart, and so the ledger's file need not keep in step with the checkpoints.
class GameLedger {
 public:
  explicit GameLedger(fs::path file, size_t remembered = size_t{1} << 20);

  bool empty() const { return generations_[0].empty() && generations_[1].empty(); }
  // The places in the shard of the games that came before, in order.
  std::vector<size_t> repeats(const fs::path& shard, std::span<const GameRecord> games) const;
  // Gives the shard those of its games that no other has.
  void enter(const fs::path& shard, std::span<const GameRecord> games);

 private:
  struct Entry {
    uint64_t game, shard;  // hashes
  };

  std::optional<uint64_t> shard_of(uint64_t game) const;
  void remember(const Entry& entry);

  fs::path file_;
  size_t remembered_;
  std::array<std::unordered_map<uint64_t, uint64_t>, 2> generations_;  // the newer first
};

}  // namespace shahmat
