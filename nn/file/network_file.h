#pragma once

#include <string>

#include "base/files.h"
#include "nn/network.h"

namespace shahmat {

// With 16 bits, each matrix is rounded to 1 part in 32,767 of its largest weight.
enum class WeightBits : uint8_t { Sixteen, ThirtyTwo };

std::string encode_network(const Network& network, WeightBits bits = WeightBits::ThirtyTwo);

// These throw InputError for a damaged file, and for weights that are not finite; and
// NewerFormatError for a family, inputs or setting that this release lacks.
Network decode_network(std::string_view bytes, TensorContent content = TensorContent::Weights);
// Ours or Lc0's, told apart by content.
Network read_network(const fs::path& path);

}  // namespace shahmat
