#pragma once

#include <set>
#include <vector>

#include "base/files.h"
#include "base/text.h"
#include "records/game/game_record.h"

namespace shahmat {

// A set of imported games, as a 64-bit fingerprint of each.
class ImportedGames {
 public:
  bool contains(const GameRecord& game) const;
  // False if it was there already.
  bool insert(const GameRecord& game);
  bool empty() const { return is_empty_; }

  // Visits the imported games below a directory, but for the shards of earlier calls.
  void read_new_shards(const fs::path& directory, const Notify& damaged,
                       const std::function<void(const GameRecord&)>& visit);

 private:
  bool has(uint64_t fingerprint) const;

  std::vector<std::vector<uint64_t>> buckets_ = std::vector<std::vector<uint64_t>>(1 << 18);
  bool is_empty_ = true;
  std::set<fs::path> shards_read_, self_play_folders_;
};

}  // namespace shahmat
