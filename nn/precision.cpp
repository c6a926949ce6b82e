#include "nn/precision.h"

#include <algorithm>

#include "base/error.h"

namespace shahmat {

Precision parse_precision(std::string_view name) {
  const size_t index = std::ranges::find(kPrecisionNames, name) - kPrecisionNames.begin();
  if (index == kPrecisionNames.size())
    throw InputError("the precision ", in_quotes(name), " is none of ",
                     join(kPrecisionNames, ", "));
  return static_cast<Precision>(index);
}

}  // namespace shahmat
