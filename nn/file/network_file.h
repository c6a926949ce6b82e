#pragma once

#include <string>

#include "base/files.h"
#include "nn/network.h"

namespace shahmat {

std::string encode_network(const Network& network);

// These throw InputError for a damaged file, and for weights that are not finite; and
// NewerFormatError for a family, inputs or setting that this release lacks.
Network decode_network(std::string_view bytes, TensorContent content = TensorContent::Weights);
// Ours or Lc0's, told apart by content.
Network read_network(const fs::path& path);

}  // namespace shahmat
