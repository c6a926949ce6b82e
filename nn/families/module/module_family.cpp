#include "nn/families/module/module_family.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "nn/encoding/lc0_planes.h"
#include "nn/encoding/squares.h"
#include "nn/families/pieces/pieces_family.h"
#include "nn/families/sparse/sparse_family.h"

namespace shahmat {
namespace {

constexpr size_t kMostTensors = 10000, kLongestName = 300;

void check_name(std::string_view name) {
  const auto is_control = [](unsigned char letter) { return std::iscntrl(letter) != 0; };
  if (name.size() > kLongestName || std::ranges::any_of(name, is_control))
    throw InputError("a name in a module is over ", kLongestName, " bytes, or not plain text");
}

void check_module(const Architecture& shape) {
  check_name(shape.model);
  if (shape.tensors.size() > kMostTensors)
    throw InputError("a module has at most ", kMostTensors, " tensors, not ", shape.tensors.size());
  std::set<std::string_view> names;
  for (const TensorSpec& spec : shape.tensors) {
    check_name(spec.name);
    if (!names.insert(spec.name).second) throw InputError("two tensors are called ", spec.name);
    double size = 1;
    for (const int64_t side : spec.dims) size *= static_cast<double>(std::max<int64_t>(side, 1));
    if (size > kMaxWeights || std::ranges::any_of(spec.dims, [](int64_t side) { return side < 0; }))
      throw InputError("the tensor ", spec.name, " does not have from 0 to ", kMaxWeights,
                       " numbers");
  }
}

std::string describe_module(const Architecture& shape) {
  return shape.model.empty() ? "module" : "module " + shape.model;
}

}  // namespace

const Family& module_family() {
  static const Family family{.name = "module",
                             .settings = {},
                             .encoders = {&squares_encoder(), &lc0_encoder(),
                                          sparse_family().encoders[0], &pieces::encoder()},
                             .layout = [](const Architecture& shape) { return shape.tensors; },
                             .advice = pieces_family().advice,  // whose recipe it has
                             .is_users_code = true,
                             .check = check_module,
                             .describe = describe_module};
  return family;
}

}  // namespace shahmat
