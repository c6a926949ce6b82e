#pragma once

#include "nn/families/resnet/folded_resnet.h"

// Weights in the order in which the fused kernels read them. Each part of 64 channels has a stream
// of its own; they are equally long, and follow one another.
namespace shahmat {

// For kernels::Tower<width>.
std::vector<float> tower_weights(const FoldedResnet& network, size_t width, bool convolves_policy);
// For kernels::FinishBlock.
std::vector<float> finishing_weights(const FoldedResnet::Block& block);

}  // namespace shahmat
