#pragma once

#include "nn/network/network.h"

// Sparse networks that were stored with an earlier set of features.
namespace shahmat {

// A checkpoint stores the optimiser's moments in the form of a network.
enum class TensorContent : uint8_t { Weights, Moments };

bool is_earlier_feature_set(std::string_view features);
std::vector<TensorSpec> earlier_layout(std::string_view features, const NetworkShape& shape);

// To today's layout. The network computes what it did, unless a table has been dropped, and what is
// new in it can learn.
void widen(Network& network, TensorContent content);

}  // namespace shahmat
