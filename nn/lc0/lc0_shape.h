#pragma once

#include "nn/lc0/lc0_values.h"

namespace shahmat::lc0 {

// The file's header, with what old files leave unsaid or say wrongly. Throws InputError for a kind
// that is not supported.
Architecture mended_header(const Net& net);

// From the lengths of its layers, whose heads are not in sets. Throws InputError.
shahmat::Architecture shape_of(const Architecture& header, const Weights& weights);

int channels_of(const Convolution& conv);

}  // namespace shahmat::lc0
