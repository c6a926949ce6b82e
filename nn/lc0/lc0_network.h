#pragma once

#include <string>
#include <string_view>

#include "nn/network.h"

namespace shahmat {

// The `.pb.gz` that Lc0 loads. Throws InputError for a network that is not a resnet or a
// transformer.
std::string encode_lc0_network(const Network& network);

bool looks_like_lc0_network(std::string_view bytes);

// Any resnet or transformer on the classical planes, gzipped or not. Throws InputError for a
// damaged file, and for any other kind, which it names.
Network decode_lc0_network(std::string_view bytes);

}  // namespace shahmat
