#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

namespace shahmat {

// SplitMix64's finaliser: every input bit affects every output bit.
constexpr uint64_t scramble(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

// A seed for one of many independent streams that come from one seed.
constexpr uint64_t derive_seed(uint64_t seed, uint64_t stream) {
  return scramble(scramble(seed + 0x9E3779B97F4A7C15) + stream);
}

// Goes on from `hash`. Files hold its values, so they must stay.
constexpr uint64_t hash_text(std::string_view text, uint64_t hash = 0) {
  for (const char letter : text) hash = derive_seed(hash, static_cast<uint8_t>(letter));
  return hash;
}

// SplitMix64. Its state is one word, and its draws are the same with every standard library.
class Random {
 public:
  using result_type = uint64_t;

  constexpr explicit Random(uint64_t state) : state_(state) {}

  static constexpr uint64_t min() { return 0; }
  static constexpr uint64_t max() { return std::numeric_limits<uint64_t>::max(); }
  constexpr uint64_t operator()() { return scramble(state_ += 0x9E3779B97F4A7C15); }
  uint64_t state() const { return state_; }

  uint64_t below(uint64_t bound) {
    return static_cast<uint64_t>((static_cast<__uint128_t>((*this)()) * bound) >> 64);
  }
  // Strictly between 0 and 1.
  float uniform() { return (static_cast<float>((*this)() >> 41) + 0.5F) * 0x1p-23F; }
  bool chance(double probability) { return uniform() < probability; }
  float gumbel() { return -std::log(-std::log(uniform())); }

  template <typename T>
  void shuffle(std::span<T> items) {
    for (size_t n = items.size(); n > 1; --n) std::swap(items[n - 1], items[below(n)]);
  }

 private:
  uint64_t state_;
};

}  // namespace shahmat
