#pragma once

#include <nanobind/ndarray.h>

#include "python/core/interpreter.h"
#include "training/window/training_batch.h"

namespace shahmat::python {

// From any library that speaks DLPack.
using FloatArray = nb::ndarray<const float, nb::c_contig, nb::device::cpu>;

// Needs the GIL. The array takes over the vector's memory.
template <typename Element, typename Stored>
nb::object array_of(std::vector<Stored>&& values, std::initializer_list<size_t> shape) {
  auto* owned = new std::vector<Stored>(std::move(values));
  const nb::capsule owner(
      owned, [](void* vector) noexcept { delete static_cast<std::vector<Stored>*>(vector); });
  return nb::ndarray<nb::array_api, Element>(owned->data(), shape, owner).cast();
}

// A batch with a row of one length for each position's moves, padded with zeros.
class PaddedBatch {
 public:
  explicit PaddedBatch(InputBatch inputs);
  explicit PaddedBatch(TrainingBatch batch);

  // Needs the GIL. The arrays that shahmat.Batch is made from.
  nb::dict into_arrays() &&;

 private:
  template <typename T>
  std::vector<T> padded(const std::vector<T>& values, size_t each) const;

  InputBatch inputs_;
  size_t size_, most_moves_;
  std::vector<std::byte> moves_;
  std::vector<float> policy_, wdl_, moves_left_;
};

}  // namespace shahmat::python
