#include "python/core/arrays.h"

#include <algorithm>

namespace shahmat::python {

template <typename T>
std::vector<T> PaddedBatch::padded(const std::vector<T>& values, size_t each) const {
  std::vector<T> rows(size_ * most_moves_ * each);
  const std::vector<uint32_t>& starts = inputs_.move_starts;
  for (size_t i = 0; i < size_; ++i) {
    std::copy(values.data() + starts[i] * each, values.data() + starts[i + 1] * each,
              &rows[i * most_moves_ * each]);
  }
  return rows;
}

PaddedBatch::PaddedBatch(InputBatch inputs)
    : inputs_(std::move(inputs)),
      size_(inputs_.size),
      most_moves_(std::max<int64_t>(inputs_.most_moves, 1)),
      moves_(padded(inputs_.moves, inputs_.encoder->move_bytes)) {}

PaddedBatch::PaddedBatch(TrainingBatch batch) : PaddedBatch(std::move(batch.inputs)) {
  policy_ = padded(batch.policy, 1);
  wdl_ = std::move(batch.wdl);
  moves_left_ = std::move(batch.moves_left);
}

nb::dict PaddedBatch::into_arrays() && {
  const Encoder& encoder = *inputs_.encoder;
  std::vector<int64_t> counts(size_);
  for (size_t i = 0; i < size_; ++i)
    counts[i] = inputs_.move_starts[i + 1] - inputs_.move_starts[i];
  nb::dict arrays;
  arrays["position_records"] =
      array_of<uint8_t>(std::move(inputs_.positions), {size_, encoder.position_bytes});
  arrays["move_records"] =
      array_of<uint8_t>(std::move(moves_), {size_, most_moves_, encoder.move_bytes});
  arrays["move_counts"] = array_of<int64_t>(std::move(counts), {size_});
  if (policy_.empty()) return arrays;
  arrays["policy"] = array_of<float>(std::move(policy_), {size_, most_moves_});
  arrays["wdl"] = array_of<float>(std::move(wdl_), {size_, 3});
  arrays["moves_left"] = array_of<float>(std::move(moves_left_), {size_});
  return arrays;
}

}  // namespace shahmat::python
