#include "training/data/imported_games.h"

#include <algorithm>

#include "base/error.h"
#include "records/file/shard.h"

namespace shahmat {
namespace {

uint64_t fingerprint_of(const GameRecord& game, uint64_t id_number) {
  const uint64_t result = game.known_result() ? 2 + value_for(White, game.result) : 0;
  return derive_seed(derive_seed(game.id.stream, id_number), result);
}

}  // namespace

bool ImportedGames::has(uint64_t fingerprint) const {
  return std::ranges::count(buckets_[fingerprint % buckets_.size()], fingerprint) > 0;
}

bool ImportedGames::contains(const GameRecord& game) const {
  // In older shards, an id's number is the game's length.
  return has(fingerprint_of(game, game.id.number)) || has(fingerprint_of(game, game.moves.size()));
}

bool ImportedGames::insert(const GameRecord& game) {
  if (contains(game)) return false;
  const uint64_t fingerprint = fingerprint_of(game, game.id.number);
  buckets_[fingerprint % buckets_.size()].push_back(fingerprint);
  is_empty_ = false;
  return true;
}

void ImportedGames::read_new_shards(const fs::path& directory, const Notify& damaged,
                                    const std::function<void(const GameRecord&)>& visit) {
  if (!fs::exists(directory)) return;
  for (const fs::path& shard : find_shards(directory)) {
    if (self_play_folders_.contains(shard.parent_path()) || !shards_read_.insert(shard).second)
      continue;
    try {
      const std::vector<GameRecord> games = read_shard(shard);
      std::ranges::for_each(games, visit);
      // A worker's folder holds no import, and a run has very many shards.
      const bool is_workers = parse_number<uint64_t>(shard.parent_path().filename().native()) &&
                              !games.empty() && !games[0].networks.empty();
      if (is_workers) self_play_folders_.insert(shard.parent_path());
    } catch (const InputError& error) {
      damaged(concat(error.what(), "; its games count as not yet imported"));
    }
  }
}

}  // namespace shahmat
