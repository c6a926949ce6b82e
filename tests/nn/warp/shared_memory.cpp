#include "tests/nn/warp/shared_memory.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

#include "base/error.h"

namespace shahmat::warp {

bool Moment::surely_follows(const Moment& earlier) const {
  if (earlier.warp == kNobody || earlier.block_barriers < block_barriers) return true;
  return earlier.warp == warp &&
         (earlier.warp_barriers < warp_barriers || (earlier.lane == lane && lane != kSeveral));
}

SharedMemory::Word* SharedMemory::checked(uint32_t address, size_t bytes) {
  if (address % bytes != 0 || bytes % 4 != 0) throw Error("a misaligned access to shared memory");
  if (address + bytes > 4 * words_.size()) throw Error("an access past the end of shared memory");
  for (const Word& word : std::span(words_).subspan(address / 4, bytes / 4)) {
    if (word.awaits_copy) throw Error("an access to shared memory before its copy has landed");
  }
  return &words_[address / 4];
}

void SharedMemory::read(void* to, uint32_t address, size_t bytes, const Moment& now) {
  auto* values = static_cast<std::byte*>(to);
  for (Word& word : std::span(checked(address, bytes), bytes / 4)) {
    if (word.written.warp == Moment::kNobody) throw Error("a read of unwritten shared memory");
    if (!now.surely_follows(word.written)) throw Error("a race: a read of another thread's write");
    // Readers that are in no order stand as one, which a writer must follow in all of them.
    Moment readers = now;
    if (!now.surely_follows(word.read)) {
      readers.lane = Moment::kSeveral;
      if (word.read.warp != now.warp) readers.warp = Moment::kSeveral;
    }
    word.read = readers;
    std::memcpy(std::exchange(values, values + 4), &word.value, 4);
  }
}

void SharedMemory::write(uint32_t address, const void* from, size_t bytes, const Moment& now) {
  const auto* values = static_cast<const std::byte*>(from);
  for (Word& word : std::span(checked(address, bytes), bytes / 4)) {
    if (!now.surely_follows(word.written)) throw Error("a race: a write over another's write");
    if (!now.surely_follows(word.read)) throw Error("a race: a write over what another reads");
    word.written = now;
    std::memcpy(&word.value, std::exchange(values, values + 4), 4);
  }
}

void SharedMemory::begin_copy(uint32_t address, size_t bytes, const Moment& now) {
  write(address, std::vector<std::byte>(bytes).data(), bytes, now);
  for (Word& word : std::span(checked(address, bytes), bytes / 4)) word.awaits_copy = true;
}

void SharedMemory::land(uint32_t address, const void* from, size_t bytes, const Moment& now) {
  for (Word& word : std::span(words_).subspan(address / 4, bytes / 4)) word.awaits_copy = false;
  write(address, from, bytes, now);
}

int bank_conflicts(const std::vector<int>& addresses, size_t bytes) {
  // A pass serves as many lanes as have 128 bytes between them. Lanes that name one address share.
  const size_t together = 128 / bytes;
  int conflicts = 0;
  for (size_t first = 0; first < addresses.size(); first += together) {
    std::vector<int> distinct(&addresses[first], &addresses[first] + together);
    std::ranges::sort(distinct);
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
    std::array<int, 32> counts{};
    for (const int address : distinct) {
      if (address >= 0) ++counts[address / 4 % 32];
    }
    conflicts += std::max(std::ranges::max(counts), 1) - 1;
  }
  return conflicts;
}

}  // namespace shahmat::warp
