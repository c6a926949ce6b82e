#include "engine/uci/uci_options.h"

#include <algorithm>

#include "base/error.h"
#include "base/typed_text.h"
#include "engine/play/strength_limit.h"

namespace shahmat {
namespace {

constexpr std::string_view kEmpty = "<empty>";

// One of the three pointers is set.
struct Option {
  std::string_view name;
  int* number = nullptr;
  int least = 0, most = 0;
  bool* flag = nullptr;
  std::string* text = nullptr;
};

std::vector<Option> options_of(UciOptions& values) {
  NetworkChoice& evaluation = values.evaluation;
  std::vector<Option> options{
      {"Threads", &evaluation.threads, 1, 4096},
      {"Hash", &values.hash_megabytes, 1, Tree::kMaxBytes >> 20},
      {"Move Overhead", &values.overhead_milliseconds, 0, 10000},
      {"MultiPV", &values.variations, 1, 500},
      {.name = "Ponder", .flag = &values.ponder},
      {.name = "UCI_Chess960", .flag = &values.chess960},
      {.name = "UCI_ShowWDL", .flag = &values.show_wdl},
      {.name = "UCI_LimitStrength", .flag = &values.limit_strength},
      {"UCI_Elo", &values.elo, StrengthLimit::kLeastElo, StrengthLimit::kMostElo},
      {.name = "SyzygyPath", .text = &values.syzygy_path},
      {.name = "VerboseMoveStats", .flag = &values.show_move_stats},
      {.name = "Network", .text = &evaluation.network},
  };
  if (!evaluation.device.empty()) {
    options.push_back({.name = "Device", .text = &evaluation.device});
    options.push_back({"Batch Size", &evaluation.batch_size, 1, 4096});
  }
  return options;
}

std::string type_and_default(const Option& option) {
  if (option.flag != nullptr) return concat("check default ", *option.flag ? "true" : "false");
  if (option.text != nullptr)
    return concat("string default ", option.text->empty() ? kEmpty : *option.text);
  return concat("spin default ", *option.number, " min ", option.least, " max ", option.most);
}

void assign(const Option& option, const Option& initial, const std::string& value) {
  if (option.text != nullptr) {
    *option.text = value.empty() || value == kEmpty ? *initial.text : std::string(unquoted(value));
  } else if (option.flag != nullptr) {
    const std::string word = lower_case(value);
    if (word != "true" && word != "false")
      throw InputError(option.name, " must be true or false, not ", in_quotes(value));
    *option.flag = word == "true";
  } else {
    const int wanted = parse_number<int>(value).value_or(option.least - 1);
    if (wanted < option.least || wanted > option.most) {
      throw InputError(option.name, " must be from ", option.least, " to ", option.most, ", not ",
                       in_quotes(value));
    }
    *option.number = wanted;
  }
}

}  // namespace

std::vector<std::string> declare_options(UciOptions defaults) {
  std::vector<std::string> lines;
  for (const Option& option : options_of(defaults))
    lines.push_back(concat("option name ", option.name, " type ", type_and_default(option)));
  return lines;
}

std::optional<std::string> set_option(UciOptions& options, UciOptions defaults, Words words) {
  if (words.empty() || words[0] != "name") throw InputError("expected 'setoption name N value V'");
  const size_t value_at = std::ranges::find(words, "value") - words.begin();
  std::string name = join(words.subspan(1, value_at - 1));
  // Cut from the line itself, because a path may hold several spaces in a row.
  const std::string value = value_at + 1 < words.size()
                                ? std::string(words[value_at + 1].begin(), words.back().end())
                                : "";
  const std::vector<Option> all = options_of(options);
  for (size_t i = 0; i < all.size(); ++i) {
    if (lower_case(all[i].name) != lower_case(name)) continue;
    assign(all[i], options_of(defaults)[i], value);
    return std::nullopt;
  }
  return name;
}

}  // namespace shahmat
