#include "cluster/sbatch_options.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "base/text.h"

namespace shahmat {
namespace {

// Longer names begin with these, but they are no abbreviations.
constexpr std::array<std::string_view, 9> kWholeNames{"bb",  "container", "export", "gpus", "gres",
                                                      "mem", "ntasks",    "time",   "wait"};

std::vector<std::string> unquoted_words(std::string_view line) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (size_t i = 0; i < line.size() && (quote != 0 || line[i] != '#'); ++i) {
    const char letter = line[i];
    if (letter == '\\' && i + 1 < line.size()) {
      words.back() += line[++i];
    } else if (quote == 0 && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else if (letter == quote) {
      quote = 0;
    } else if (letter == ' ' && quote == 0) {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  std::erase(words, "");
  return words;
}

// Only of those that are asked for.
std::string long_name(char letter) {
  const std::map<char, std::string> names{
      {'A', "account"}, {'C', "constraint"}, {'G', "gpus"},          {'M', "clusters"},
      {'N', "nodes"},   {'S', "core-spec"},  {'c', "cpus-per-task"}, {'m', "distribution"},
      {'n', "ntasks"},  {'p', "partition"},  {'q', "qos"},           {'t', "time"}};
  return names.contains(letter) ? names.at(letter) : std::string{'-', letter};
}

}  // namespace

SbatchOptions SbatchOptions::of_script(std::string_view script) {
  constexpr std::string_view kMark = "#SBATCH";
  SbatchOptions options;
  for (const std::string_view line : split_lines(script)) {
    if (!line.empty() && !line.starts_with('#')) break;
    if (line.starts_with(kMark)) options.add_line(line.substr(kMark.size()));
  }
  return options;
}

void SbatchOptions::add_line(std::string_view line) {
  for (const std::string& word : unquoted_words(line)) {
    if (word.size() > 2 && word.starts_with("--")) {
      const size_t equals = std::min(word.find('='), word.size());
      options_.emplace_back(word.substr(2, equals - 2),
                            word.substr(std::min(equals + 1, word.size())));
    } else if (word.size() > 1 && word.starts_with('-')) {
      options_.emplace_back(long_name(word[1]), word.substr(2));
    } else if (!options_.empty() && options_.back().second.empty()) {
      options_.back().second = word;
    }
  }
}

std::optional<std::string> SbatchOptions::text(std::string_view name) const {
  for (const auto& [given, value] : std::views::reverse(options_)) {
    const bool is_whole = std::ranges::count(kWholeNames, given) > 0;
    if (is_whole ? name == given : name.starts_with(given)) return value;
  }
  return std::nullopt;
}

std::optional<int> SbatchOptions::number(std::string_view name) const {
  return parse_number<int>(text(name).value_or(""));
}

}  // namespace shahmat
