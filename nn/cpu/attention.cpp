#include "nn/cpu/attention.h"

#include <algorithm>

namespace shahmat {

void Attention::apply(Rows tokens, float* shares, float* out) {
  const auto [first, stride, count] = tokens;
  const size_t room = in_whole_panels(count);
  const float* keys = transposed({first + width(), stride, count}, scale_);
  for (size_t at = 0; at < width(); at += head_room_, shares += count * room) {
    kernels_.product({first + at, count, stride, 1}, {keys + at * room, room, head_room_}, room,
                     shares, room, true);
    kernels_.softmax(shares, count, count);
    kernels_.product({shares, count, room, 1}, {first + 2 * width() + at, stride, count},
                     head_room_, out + at, width(), false);
  }
}

const float* Attention::transposed(Rows rows, float factor) {
  const size_t room = in_whole_panels(rows.count);
  transposed_.resize(std::max(transposed_.size(), width() * room));
  kernels_.transpose(rows, width(), factor, transposed_.data());
  return transposed_.data();
}

}  // namespace shahmat
