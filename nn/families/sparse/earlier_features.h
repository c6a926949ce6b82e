#pragma once

#include "nn/families/sparse/sparse_family.h"

// Sparse networks that were stored with an earlier set of features.
namespace shahmat {

bool is_earlier_feature_set(std::string_view features);
std::vector<TensorSpec> earlier_layout(std::string_view features, const Architecture& shape);

// To today's layout. The network computes what it did, unless a table has been dropped, and what is
// new in it can learn.
void widen(Network& network, TensorContent content);

}  // namespace shahmat
