#pragma once

#include <span>
#include <vector>

#include "nn/lc0/lc0_network.pb.h"
#include "nn/network.h"

// The numbers of Lc0's files.
namespace shahmat::lc0 {

constexpr uint32_t kMagic = 0x1C0;

enum Body : uint8_t {
  OldPlainBody = 1,  // these two have a dense policy, and one number for their value
  OldSeBody = 2,
  PlainBody = 3,
  SeBody = 4,
  OnnxBody = 5,
  AttentionBody = 6,
  BodyWithSets = 7,  // the same, with sets of heads
  EarlyBodyWithSets = 134
};
enum Embedding : uint8_t { MapEmbedding = 1, DenseEmbedding };
enum Policy : uint8_t { DensePolicy = 1, ConvolutionalPolicy, AttentionPolicy };
enum Value : uint8_t { ScalarValue = 1, WdlValue };

// Both throw InputError for an unknown encoding.
size_t count_of(const Values& values);
std::vector<float> unpack(const Values& values);
inline int size_of(const Values& values) { return static_cast<int>(count_of(values)); }

// In 16 bits between the extremes, which every version of Lc0 reads.
void pack(std::span<const float> numbers, Values& values);

// Throws InputError, which says that the file is an Lc0 network of that kind.
[[noreturn]] void refuse(const std::string& kind);

}  // namespace shahmat::lc0
