#pragma once

#include "nn/kernels/threads.h"

// Sums of a table's rows, and their gradient. Each kernel is for one column of one item.
namespace shahmat::kernels {

struct ChosenRows {
  const int32_t* numbers;  // [item][choice]
  uint32_t choices, width;
  int32_t none;

  // Calls visit() with the place in the table of each that this index has.
  template <typename Visit>
  SHAHMAT_DEVICE void for_each(uint32_t index, const Visit& visit) const {
    const int32_t* own = numbers + size_t{index / width} * choices;
    const uint32_t column = index % width;
    SHAHMAT_UNROLL_BY(4)
    for (uint32_t choice = 0; choice < choices; ++choice) {
      if (own[choice] != none) visit(static_cast<size_t>(own[choice]) * width + column);
    }
  }
};

template <typename T>
struct SumRows {
  ChosenRows chosen;
  const T* table;
  T* sums;

  SHAHMAT_DEVICE void operator()(uint32_t index) const {
    float sum = 0;
    chosen.for_each(index, [&](size_t place) { sum += static_cast<float>(table[place]); });
    sums[index] = sum;
  }
};

template <typename T>
struct SpreadRows {
  ChosenRows chosen;
  const T* values;
  float* table;

  SHAHMAT_DEVICE void operator()(uint32_t index) const {
    const float value = values[index];
    // All the padding would otherwise queue for one row.
    if (value != 0) chosen.for_each(index, [&](size_t place) { add_to(table[place], value); });
  }
};

}  // namespace shahmat::kernels
