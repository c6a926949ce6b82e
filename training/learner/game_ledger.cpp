#include "training/learner/game_ledger.h"

#include <algorithm>
#include <fstream>
#include <unordered_set>

#include "base/host/writing.h"
#include "base/random.h"

namespace shahmat {
namespace {

// Of the moves too, since earlier releases gave one id to different games if the seeds were equal.
uint64_t fingerprint(const GameRecord& game) {
  uint64_t hash = derive_seed(game.id.stream ^ game.start.key(), game.id.number);
  for (const MoveRecord& entry : game.moves) hash = derive_seed(hash, entry.move.bits());
  return hash;
}

uint64_t fingerprint(const fs::path& shard) { return hash_text(shard.native()); }

}  // namespace

GameLedger::GameLedger(fs::path file, size_t remembered)
    : file_(std::move(file)), remembered_(remembered) {
  const uint64_t size = size_or_zero(file_);
  const uint64_t count = size / sizeof(Entry);
  if (size % sizeof(Entry) != 0) fs::resize_file(file_, count * sizeof(Entry));
  // From where the older generation began.
  const uint64_t first = (std::max<uint64_t>(count / remembered, 1) - 1) * remembered;
  std::ifstream entries(file_, std::ios::binary);
  entries.seekg(static_cast<std::streamoff>(first * sizeof(Entry)));
  for (Entry entry{}; entries.read(reinterpret_cast<char*>(&entry), sizeof(entry));)
    remember(entry);
}

std::optional<uint64_t> GameLedger::shard_of(uint64_t game) const {
  for (const auto& generation : generations_) {
    if (const auto found = generation.find(game); found != generation.end()) return found->second;
  }
  return std::nullopt;
}

void GameLedger::remember(const Entry& entry) {
  generations_[0].emplace(entry.game, entry.shard);
  if (generations_[0].size() >= remembered_) generations_[1] = std::exchange(generations_[0], {});
}

std::vector<size_t> GameLedger::repeats(const fs::path& shard,
                                        std::span<const GameRecord> games) const {
  const uint64_t own = fingerprint(shard);
  std::unordered_set<uint64_t> within;
  std::vector<size_t> places;
  for (size_t i = 0; i < games.size(); ++i) {
    const uint64_t game = fingerprint(games[i]);
    if (!within.insert(game).second || shard_of(game).value_or(own) != own) places.push_back(i);
  }
  return places;
}

void GameLedger::enter(const fs::path& shard, std::span<const GameRecord> games) {
  const uint64_t own = fingerprint(shard);
  std::string bytes;
  for (const GameRecord& game : games) {
    const Entry entry{fingerprint(game), own};
    if (shard_of(entry.game)) continue;
    remember(entry);
    bytes.append(reinterpret_cast<const char*>(&entry), sizeof(entry));
  }
  if (!bytes.empty()) append_to_file(file_, bytes);
}

}  // namespace shahmat
