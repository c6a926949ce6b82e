#include "nn/cpu/packed_matrix.h"

#include <cmath>
#include <numeric>

#include "base/error.h"

namespace shahmat {

PackedMatrix::PackedMatrix(std::span<const float> rows, size_t output_count, bool in_integers)
    : outputs(in_whole_panels(output_count)),
      inputs(in_whole_panels(rows.size() / output_count)),
      floats(in_integers ? 0 : outputs * inputs),
      integers(in_integers ? outputs * inputs : 0),
      scales(in_integers ? outputs : 0) {
  const size_t given = rows.size() / output_count;
  for (size_t out = 0; out < output_count; ++out) {
    const std::span<const float> row = rows.subspan(out * given, given);
    const size_t panel = out / kPanel * kPanel * inputs;
    if (!in_integers) {
      for (size_t in = 0; in < given; ++in) floats[panel + in * kPanel + out % kPanel] = row[in];
      continue;
    }
    const double length = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 1e-30));
    const float scale = scales[out] = static_cast<float>(length / kIntegerLength);
    if (!std::isfinite(scale)) continue;  // the scale itself then spoils the output
    for (size_t in = 0; in < given; ++in) {
      integers[panel + (in / 2 * kPanel + out % kPanel) * 2 + in % 2] =
          static_cast<int16_t>(std::rint(row[in] / scale));
    }
  }
}

bool works_in_integers(Precision precision) {
  if (precision == Precision::Fp16 || precision == Precision::Bf16)
    throw InputError("the CPU's own kernels work in fp32 or int16, not ", name_of(precision));
  return precision != Precision::Fp32;
}

}  // namespace shahmat
