#include "tests/nn/warp/emulator.h"

#include <c10/util/Half.h>
#include <ucontext.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <memory>
#include <numeric>

#include "base/error.h"
#include "base/random.h"
#include "tests/nn/warp/global_memory.h"
#include "tests/nn/warp/layouts.h"
#include "tests/nn/warp/shared_memory.h"

namespace shahmat::warp {
namespace {

enum class Stop : uint8_t { Ended, LoadMatrices, Multiply, Shuffle, SyncWarp, SyncBlock };

using Place = std::pair<const char*, uint32_t>;
Place place_of(const Site& site) { return {site.file_name(), site.line()}; }
std::string file_of(const Place& place) { return std::filesystem::path(place.first).filename(); }

struct Thread {
  static constexpr size_t kStackBytes = 1 << 17;

  ucontext_t context{};
  std::unique_ptr<char[]> stack{new char[kStackBytes]};
  Place place{"", 0};  // of its last operation
  std::vector<std::pair<uint32_t, Words>> copies;

  // What it waits at, with the operands and results of that.
  Stop stop = Stop::Ended;
  Words words{};
  uint32_t numbers[2]{};
  Floats* sums = nullptr;
};

// The n-th access of each lane from one line is taken for one instruction.
struct Accesses {
  size_t bytes = 0;
  std::array<size_t, kLanes> made{};
  std::vector<std::vector<int>> addresses;
};

struct Warp {
  std::array<Thread, kLanes> threads;
  uint32_t barriers = 0;
  std::map<Place, Accesses> shared, global;
};

class Block {
 public:
  Block(uint32_t block_number, const Grid& grid, const std::function<void()>& body, Counts& counts)
      : number(block_number),
        memory(grid.shared_bytes),
        body_(body),
        counts_(counts),
        warps_(grid.warps) {}

  void run(Random& random) {
    for (Warp& each : warps_) {
      for (Thread& own : each.threads) {
        getcontext(&own.context);
        own.context.uc_stack = {own.stack.get(), 0, Thread::kStackBytes};
        own.context.uc_link = &scheduler_;
        makecontext(&own.context, start, 0);
      }
    }
    for (;; ++barriers_) {
      std::vector<int> running(warps_.size());
      std::iota(running.begin(), running.end(), 0);
      while (!running.empty()) {
        const auto next = running.begin() + random.below(running.size());
        if (!advance(*next, random.below(kLanes))) running.erase(next);
      }
      for (const Warp& each : warps_) expect_with(each.threads[0], warps_[0].threads[0]);
      if (warps_[0].threads[0].stop == Stop::Ended) return;
    }
  }

  Thread& thread() { return warps_[warp].threads[lane]; }
  Moment now() const { return {warp, lane, barriers_, warps_[warp].barriers}; }

  // Returns once the whole warp has come, and the operation is done.
  Thread& wait_at(Stop stop, const Site& site) {
    Thread& own = thread();
    own.stop = stop;
    own.place = place_of(site);
    swapcontext(&own.context, &scheduler_);
    return own;
  }

  void note_shared(uint32_t address, size_t bytes, const Site& site) {
    note(warps_[warp].shared, static_cast<int>(address), bytes, site);
    counts_.shared_bytes += bytes;
  }

  void note_global(const void* address, size_t bytes, const Site& site) {
    note(warps_[warp].global, 0, bytes, site);
    counts_.global_bytes += bytes;
    if (!GlobalMemory::holds(address, bytes)) throw Error("an access outside every tensor");
    if (reinterpret_cast<uintptr_t>(address) % bytes != 0) throw Error("a misaligned access");
  }

  static inline thread_local Block* current = nullptr;
  uint32_t number;
  int warp = 0, lane = 0;
  SharedMemory memory;

 private:
  static void start() {
    try {
      current->body_();
    } catch (const Error& error) {
      current->fault_ = error.what();
    }
    current->thread().stop = Stop::Ended;
  }

  [[noreturn]] static void fail(const std::string& fault, const Thread& at) {
    throw Error(fault, ", at ", file_of(at.place), ":", at.place.second);
  }

  static void expect_with(const Thread& one, const Thread& other) {
    if (one.stop == other.stop && (one.stop == Stop::Ended || one.place == other.place)) return;
    fail("not all threads reach a barrier, or an instruction of the whole warp",
         one.stop == Stop::Ended ? other : one);
  }

  void note(std::map<Place, Accesses>& all, int address, size_t bytes, const Site& site) {
    Accesses& own = all[thread().place = place_of(site)];
    own.bytes = bytes;
    if (own.made[lane] == own.addresses.size()) own.addresses.emplace_back(kLanes, -1);
    own.addresses[own.made[lane]++][lane] = address;
  }

  void count_accesses(Warp& own) {
    for (const auto& [place, accesses] : std::exchange(own.global, {}))
      counts_.global_accesses += accesses.addresses.size();
    for (const auto& [place, accesses] : std::exchange(own.shared, {})) {
      for (const std::vector<int>& addresses : accesses.addresses)
        count_shared(place, addresses, accesses.bytes);
    }
  }

  void count_shared(const Place& place, const std::vector<int>& addresses, size_t bytes) {
    ++counts_.shared_accesses;
    if (const int conflicts = bank_conflicts(addresses, bytes); conflicts > 0)
      counts_.bank_conflicts[file_of(place)] += conflicts;
  }

  // To the warp's next instruction, and through it. False if it has ended or waits for the block.
  bool advance(int which, uint32_t order) {
    Warp& own = warps_[warp = which];
    for (uint32_t turn = 0; turn < kLanes; ++turn) {
      lane = static_cast<int>(turn ^ order);
      swapcontext(&scheduler_, &thread().context);
      if (!fault_.empty()) fail(fault_, thread());
    }
    count_accesses(own);
    for (const Thread& each : own.threads) expect_with(each, own.threads[0]);
    const Stop stop = own.threads[0].stop;
    if (stop == Stop::LoadMatrices) load_matrices(own);
    if (stop == Stop::Multiply) multiply(own);
    if (stop == Stop::Shuffle) {
      for (Thread& each : own.threads)
        each.words.at[0] = own.threads.at(each.numbers[1]).numbers[0];
      ++counts_.shuffles;
    }
    if (stop == Stop::SyncWarp || stop == Stop::SyncBlock) {
      ++own.barriers;
      ++counts_.barriers;
    }
    return stop != Stop::Ended && stop != Stop::SyncBlock;
  }

  void load_matrices(Warp& own) {
    std::array<Words, kLanes> rows{};
    std::vector<int> addresses;
    for (const Thread& each : own.threads) {
      try {
        memory.read(&rows[addresses.size()], each.numbers[0], sizeof(Words),
                    {warp, Moment::kSeveral, barriers_, own.barriers});
      } catch (const Error& error) {
        fail(error.what(), each);
      }
      addresses.push_back(static_cast<int>(each.numbers[0]));
    }
    for (int i = 0; i < 4 * int{kLanes}; ++i) {
      const auto [row, column] = loaded_element(i / 4, i % 4);
      own.threads[i / 4].words.at[i % 4] = rows[row].at[column];
    }
    count_shared(own.threads[0].place, addresses, sizeof(Words));
    counts_.shared_bytes += sizeof(rows);
  }

  void multiply(Warp& own) {
    float left[16][16], right[16][8];
    const auto half = [](const uint32_t* words, int i) {
      return to_floats(words[i / 2] >> i % 2 * 16).low;
    };
    for (int each = 0; each < int{kLanes}; ++each) {
      for (int i = 0; i < 8; ++i) {
        const auto [row, column] = left_element(each, i);
        left[row][column] = half(own.threads[each].words.at, i);
      }
      for (int i = 0; i < 4; ++i) {
        const auto [row, column] = right_element(each, i);
        right[row][column] = half(own.threads[each].numbers, i);
      }
    }
    for (int i = 0; i < 4 * int{kLanes}; ++i) {
      const auto [row, column] = sum_element(i / 4, i % 4);
      float sum = 0;
      for (int k = 0; k < 16; ++k) sum += left[row][k] * right[k][column];
      own.threads[i / 4].sums->at[i % 4] += sum;
    }
    ++counts_.products;
  }

  const std::function<void()>& body_;
  Counts& counts_;
  std::vector<Warp> warps_;
  ucontext_t scheduler_{};
  uint32_t barriers_ = 0;
  std::string fault_;
};

Block& here() { return *Block::current; }

}  // namespace

void emulate(const Grid& grid, const std::function<void()>& thread, uint64_t seed, Counts& counts) {
  if (grid.shared_bytes > kMostSharedBytes) throw Error("more shared memory than a block can have");
  Random random(seed);
  for (uint32_t number = 0; number < grid.blocks; ++number) {
    Block own(number, grid, thread, counts);
    Block::current = &own;
    own.run(random);
  }
}

uint32_t lane() { return here().lane; }
uint32_t warp_in_block() { return here().warp; }
uint32_t block() { return here().number; }

uint32_t to_halves(float low, float high) {
  return c10::Half(low).x | uint32_t{c10::Half(high).x} << 16;
}
Pair to_floats(uint32_t halves) {
  return {c10::Half(halves & 0xFFFF, c10::Half::from_bits()),
          c10::Half(halves >> 16, c10::Half::from_bits())};
}

void read_global(void* to, const void* from, size_t bytes, Site site) {
  here().note_global(from, bytes, site);
  std::memcpy(to, from, bytes);
}
void write_global(void* to, const void* from, size_t bytes, Site site) {
  here().note_global(to, bytes, site);
  std::memcpy(to, from, bytes);
}
void read_shared(void* to, uint32_t address, size_t bytes, Site site) {
  here().note_shared(address, bytes, site);
  here().memory.read(to, address, bytes, here().now());
}
void write_shared(uint32_t address, const void* from, size_t bytes, Site site) {
  here().note_shared(address, bytes, site);
  here().memory.write(address, from, bytes, here().now());
}

void copy_async(uint32_t address, const Words* from, Site site) {
  here().note_shared(address, sizeof(Words), site);
  here().memory.begin_copy(address, sizeof(Words), here().now());
  here().thread().copies.emplace_back(address, fetch(from, site));
}
void wait_for_copies() {
  for (const auto& [address, words] : std::exchange(here().thread().copies, {}))
    here().memory.land(address, &words, sizeof(words), here().now());
}

Words load_matrices(uint32_t row_address, Site site) {
  here().thread().numbers[0] = row_address;
  return here().wait_at(Stop::LoadMatrices, site).words;
}
void multiply(Floats& sums, const Words& left, uint32_t right_first, uint32_t right_second,
              Site site) {
  Thread& own = here().thread();
  own.sums = &sums;
  own.words = left;
  own.numbers[0] = right_first;
  own.numbers[1] = right_second;
  here().wait_at(Stop::Multiply, site);
}
uint32_t shuffle(uint32_t own, uint32_t from_lane, Site site) {
  here().thread().numbers[0] = own;
  here().thread().numbers[1] = from_lane;
  return here().wait_at(Stop::Shuffle, site).words.at[0];
}
float shuffle(float own, uint32_t from_lane, Site site) {
  return std::bit_cast<float>(shuffle(std::bit_cast<uint32_t>(own), from_lane, site));
}
void sync_warp(Site site) { here().wait_at(Stop::SyncWarp, site); }
void sync_block(Site site) { here().wait_at(Stop::SyncBlock, site); }

}  // namespace shahmat::warp
