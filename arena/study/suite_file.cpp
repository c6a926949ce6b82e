#include "arena/study/suite_file.h"

#include "base/decoding.h"
#include "base/error.h"
#include "base/text_source.h"
#include "base/typed_text.h"
#include "base/unpack/input_files.h"
#include "engine/board/movegen.h"
#include "engine/notation/epd_operations.h"
#include "engine/notation/move_text.h"
#include "engine/notation/position_line.h"

namespace shahmat {
namespace {

constexpr size_t kLongestSuiteLine = 1 << 16, kMostSuiteLines = 1000000, kMostSuiteFaults = 100;
constexpr int kMostPoints = 1000000, kLongestMate = 1000;

// People separate moves by commas too, and set a check's sign apart.
std::vector<Move> moves_in(const Position& position, std::string text) {
  std::ranges::replace(text, ',', ' ');
  std::vector<Move> moves;
  for (const std::string_view word : split_words(text)) {
    if (word.find_first_not_of("+#!?") != std::string_view::npos)
      moves.push_back(parse_san(position, word));
  }
  return moves;
}

// "f5=10, Be5+=2". Any other text is an ordinary comment.
std::map<Move, int> points_in(const Position& position, std::string_view comment) {
  std::map<Move, int> points;
  for (const std::string_view entry : split(comment, ',')) {
    const size_t equals = entry.rfind('=');
    if (equals == std::string_view::npos) return {};
    const int worth = parse_number<int>(trim(entry.substr(equals + 1))).value_or(-1);
    if (worth < 0 || worth > kMostPoints) return {};
    try {
      points.emplace(parse_san(position, trim(entry.substr(0, equals))), worth);
    } catch (const InputError&) {
      return {};
    }
  }
  return points;
}

std::optional<Problem> problem_in(std::string_view line, uint64_t number) {
  std::optional<Game> game = parse_position_line(line);
  if (!game) return std::nullopt;
  const Position position = game->position();
  if (legal_moves(position).empty()) throw InputError("there is no move to find");
  auto operations = epd_operations(with_plain_punctuation(line));
  Problem problem{operations["id"].empty() ? concat("line ", number) : as_utf8(operations["id"]),
                  std::move(*game), moves_in(position, operations["bm"]),
                  moves_in(position, operations["am"])};
  if (const std::string& mate = operations["dm"]; !mate.empty()) {
    problem.mate = parse_number<int>(mate).value_or(0);
    if (problem.mate < 1 || problem.mate > kLongestMate)
      throw InputError("dm takes a number of moves, not ", in_quotes(mate));
  }
  if (problem.best.empty() && problem.avoided.empty() && problem.mate == 0)
    throw InputError("it has no bm, am or dm");
  problem.points = points_in(position, operations["c0"]);
  return problem;
}

}  // namespace

std::vector<Problem> read_suite(const fs::path& path, const Notify& skipped) {
  std::vector<Problem> problems;
  std::vector<std::string> faults;
  const auto read = [&](const InputFile& file) {
    if (!file.was_named && !file.has_suffix(".epd")) return;
    LineReader lines(text_source(file.content), kLongestSuiteLine);
    while (const auto line = lines.next()) {
      if (std::max<size_t>(lines.number(), problems.size()) > kMostSuiteLines)
        throw InputError("it is past the limit of ", kMostSuiteLines, " lines");
      try {
        if (auto problem = problem_in(*line, lines.number()))
          problems.push_back(std::move(*problem));
      } catch (const InputError& error) {
        faults.push_back(
            concat(file.place, ": line ", lines.number(), ": ", as_utf8(error.what())));
        if (faults.size() > kMostSuiteFaults + problems.size())
          throw InputError("most of its lines are not test positions, such as this one: ",
                           faults[0].substr(faults[0].find(": line ") + 2));
      }
    }
  };
  visit_input_files(path, read);
  if (problems.empty())
    throw InputError(path.string(), ": holds no test positions",
                     faults.empty() ? "" : "; " + faults[0]);
  for (const std::string& fault : faults) skipped(fault + "; skipped");
  return problems;
}

}  // namespace shahmat
