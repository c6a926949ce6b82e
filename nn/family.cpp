#include "nn/family.h"

#include <cmath>
#include <numeric>

#include "base/error.h"

namespace shahmat {

Architecture::Architecture(const Family& of, const Values& changes)
    : family(&of), encoder(of.encoders.at(0)) {
  for (const Family::Setting& setting : of.settings) {
    const int value = changes.contains(setting.name) ? changes.at(setting.name) : setting.usual;
    settings[setting.name] = value;
    if (value >= setting.least && value <= setting.most && value % setting.step == 0) continue;
    throw InputError("a ", of.name, " network's ", setting.name, " is ",
                     setting.step > 1 ? concat("a multiple of ", setting.step)
                                      : concat("a number from ", setting.least),
                     " up to ", setting.most, ", not ", value);
  }
  for (const auto& [name, value] : changes) {
    if (!settings.contains(name)) throw InputError("a ", of.name, " network does not have ", name);
  }
}

std::string describe(const Architecture& shape) {
  if (shape.family->describe) return shape.family->describe(shape);
  std::string sizes;
  for (const Family::Setting& setting : shape.family->settings)
    sizes += concat(sizes.empty() ? ' ' : 'x', shape[setting.name]);
  return shape.family->name + sizes;
}

size_t weight_count(const Architecture& shape) {
  size_t weights = 0;
  for (const TensorSpec& spec : tensor_layout(shape)) weights += spec.size();
  return weights;
}

void check_shape(const Architecture& shape) {
  if (shape.family->check) shape.family->check(shape);
  if (const size_t weights = weight_count(shape); weights > kMaxWeights) {
    throw InputError("a ", describe(shape), " network has ", weights / 1000000,
                     " million weights, and the limit is ", kMaxWeights / 1000000, " million");
  }
}

void refuse_users_code() {
  throw InputError(
      "this network is a PyTorch module, which runs only in Python, and only if you name its code: "
      "python -m shahmat COMMAND --model FILE.py:NAME (docs/python.md)");
}

TensorSpec TensorSpec::matrix(std::string name, int64_t outputs, int64_t inputs, float gain,
                              Role role) {
  return {
      std::move(name), {outputs, inputs}, role, 0, gain / std::sqrt(static_cast<float>(inputs))};
}

size_t TensorSpec::size() const {
  return std::accumulate(dims.begin(), dims.end(), size_t{1}, std::multiplies());
}

}  // namespace shahmat
