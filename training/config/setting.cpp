#include "training/config/setting.h"

#include <fmt/format.h>

#include "base/text.h"

namespace shahmat {

bool Setting::admits(const SettingValue& value) const {
  const auto fits = [&](double number) { return number >= least && number <= most; };
  if (const auto* integer = std::get_if<int64_t>(&value))
    return fits(static_cast<double>(*integer));
  if (const auto* number = std::get_if<double>(&value)) return fits(*number);
  return choices.empty() || std::ranges::count(choices, std::get<std::string>(value)) > 0;
}

std::string Setting::range() const {
  if (least < most) return fmt::format("from {:g} to {:g}", least, most);
  if (choices.empty()) return "";
  return concat(join(std::span(choices).first(choices.size() - 1), ", "), " or ", choices.back());
}

double as_written(float number) { return std::stod(fmt::format("{}", number)); }

}  // namespace shahmat
