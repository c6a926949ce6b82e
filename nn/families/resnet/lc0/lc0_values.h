#pragma once

#include <span>
#include <vector>

#include "nn/families/resnet/lc0/lc0_network.pb.h"
#include "nn/network.h"

// What reading and writing Lc0's networks share.
namespace shahmat::lc0 {

constexpr uint32_t kMagic = 0x1C0;

enum Body : uint8_t { OldPlainBody = 1, OldSeBody, PlainBody, SeBody };
enum Policy : uint8_t { DensePolicy = 1, ConvolutionalPolicy, AttentionPolicy };
enum Value : uint8_t { ScalarValue = 1, WdlValue };

// Both throw InputError for an unknown encoding.
size_t count_of(const Values& values);
std::vector<float> unpack(const Values& values);

// In 16 bits between the extremes, which every version of Lc0 reads.
void pack(std::span<const float> numbers, Values& values);

// Visits the places of a network's tensors in the order of its layout. A convolution with batch
// norm holds five of them.
void for_each_layer(const shahmat::Architecture& shape, Weights& weights,
                    const std::function<void(Convolution&)>& normalised,
                    const std::function<void(Values&)>& plain);

// Lc0's files take the half-move clock, and give moves left, in plies; our networks scale both.
void scale_to_plies(Network& network);
void scale_from_plies(Network& network);

}  // namespace shahmat::lc0
