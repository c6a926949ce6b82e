#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace shahmat::warp {

// A thread, and how many barriers it has passed.
struct Moment {
  static constexpr int kNobody = -1, kSeveral = -2;

  int warp = kNobody, lane = kNobody;
  uint32_t block_barriers = 0, warp_barriers = 0;

  // Whether barriers, or being one thread, put `earlier` first on any GPU.
  bool surely_follows(const Moment& earlier) const;
};

// A block's shared memory. It throws Error at a race, whichever thread happens to come first; and
// at a read of what nothing has written.
class SharedMemory {
 public:
  explicit SharedMemory(size_t bytes) : words_(bytes / 4) {}

  void read(void* to, uint32_t address, size_t bytes, const Moment& now);
  void write(uint32_t address, const void* from, size_t bytes, const Moment& now);
  // Until land(), nobody may touch these.
  void begin_copy(uint32_t address, size_t bytes, const Moment& now);
  void land(uint32_t address, const void* from, size_t bytes, const Moment& now);

 private:
  struct Word {
    uint32_t value = 0;
    bool awaits_copy = false;
    Moment written, read;
  };

  Word* checked(uint32_t address, size_t bytes);

  std::vector<Word> words_;
};

// The passes through the 32 banks, beyond the fewest possible, when lanes access that many bytes
// each. An address is negative if its lane takes no part.
int bank_conflicts(const std::vector<int>& addresses, size_t bytes);

}  // namespace shahmat::warp
