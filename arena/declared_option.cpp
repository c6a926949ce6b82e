#include "arena/declared_option.h"

#include <algorithm>

#include "base/error.h"
#include "base/typed_text.h"

namespace shahmat {
namespace {

std::string checked_number(const DeclaredOption& option, const std::string& value) {
  const std::optional<int64_t> number = parse_typed_integer(trim(value));
  if (number && *number >= option.least.value_or(INT64_MIN) &&
      *number <= option.most.value_or(INT64_MAX))
    return concat(*number);
  throw InputError(option.name, " must be a whole number",
                   option.least ? concat(" from ", *option.least) : "",
                   option.most ? concat(" up to ", *option.most) : "", ", not ", in_quotes(value));
}

std::string checked_choice(const std::string& name, const std::vector<std::string_view>& choices,
                           const std::string& value) {
  const auto found = std::ranges::find(choices, lower_case(trim(value)), lower_case);
  if (found == choices.end())
    throw InputError(name, " must be ", join(choices, " or "), ", not ", in_quotes(value));
  return std::string(*found);
}

}  // namespace

DeclaredOption DeclaredOption::parse(std::span<const std::string_view> words) {
  const auto is_keyword = [](std::string_view word) {
    return word == "default" || word == "min" || word == "max" || word == "var";
  };
  auto keyword = std::ranges::find(words, "type");
  DeclaredOption option{join({words.begin(), keyword})};
  while (keyword != words.end()) {
    const auto next = std::find_if(keyword + 1, words.end(), is_keyword);
    const std::string text = join({keyword + 1, next});
    if (*keyword == "type") option.type = lower_case(text);
    if (*keyword == "default") option.initial = text;
    if (*keyword == "min") option.least = parse_typed_integer(text);
    if (*keyword == "max") option.most = parse_typed_integer(text);
    if (*keyword == "var") option.choices.push_back(text);
    keyword = next;
  }
  return option;
}

std::string DeclaredOption::checked(const std::string& value) const {
  if (value.find_first_of("\r\n") != std::string::npos)
    throw InputError("the value of ", name, " has a line break");
  if (type == "spin") return checked_number(*this, value);
  if (type == "check") return checked_choice(name, {"true", "false"}, value);
  if (type == "combo") return checked_choice(name, {choices.begin(), choices.end()}, value);
  if (type == "button" && !value.empty() && lower_case(value) != "true")
    throw InputError(name, " is a button, which takes true or no value, not ", in_quotes(value));
  return value;
}

}  // namespace shahmat
