#include "rundir/rating_results.h"

#include <cmath>
#include <fstream>

#include "base/error.h"
#include "base/host/writing.h"
#include "base/report/json.h"
#include "rundir/rating/scale.h"

namespace shahmat {
namespace {

// Creates the next numbered directory in `parent`, whoever else is trying, and returns its number.
uint64_t claim_next_number(const fs::path& parent) {
  uint64_t number = highest_number(parent) + 1;
  while (!claim_directory(parent / RunDirectory::numbered(number))) ++number;
  return number;
}

constexpr int kResultVersion = 2;
constexpr double kMostGamesInALine = 1e8;

double number_in(const Json& value, double least, double most) {
  const double number = value;
  if (number < least || number > most) throw InputError("a number is out of range");
  return number;
}

// Only the score was kept. Pairing like with like gives the widest spread that fits it.
Pentanomial pairs_from_score(const Json& line) {
  const int pairs = static_cast<int>(number_in(line.at("games"), 0, kMostGamesInALine)) / 2;
  const auto half_points =
      static_cast<int>(std::lround(number_in(line.at("score"), 0, 1) * 4 * pairs));
  Pentanomial counts{pairs - half_points / 4, 0, 0, 0, half_points / 4};
  if (half_points % 4 > 0) {
    --counts[0];
    ++counts[half_points % 4];
  }
  return counts;
}

RatingResult result_of(const Json& line) {
  RatingResult result;
  const auto version = line.value("version", 1U);
  if (version > kResultVersion) throw NewerFormatError("rating", version, kResultVersion);
  result.is_earlier = version < kResultVersion;
  result.nodes = static_cast<uint64_t>(number_in(line.at("nodes"), 1, 1e9));
  const bool has_pairs = line.contains("pentanomial");
  result.first = line.at(has_pairs ? "first" : "network");
  result.second = line.at(has_pairs ? "second" : "opponent");
  if (!has_pairs) result.pairs = pairs_from_score(line);
  for (size_t i = 0; has_pairs && i < result.pairs.size(); ++i)
    result.pairs[i] = static_cast<int>(number_in(line["pentanomial"].at(i), 0, kMostGamesInALine));
  if (line.contains("second_elo")) {
    result.second_elo = number_in(line["second_elo"], -1e4, 1e4);
  } else if (result.second == references().front().name()) {
    result.second_elo = references().front().elo;
  }
  return result;
}

void read_lines(const fs::path& path, std::vector<RatingResult>& results, const Notify& notify) {
  std::ifstream file(path);
  std::string line;
  // A last line without its end is being written, or was cut short by a kill.
  for (int number = 1; std::getline(file, line) && !file.eof(); ++number) {
    const std::string place = concat(path.string(), ": line ", number);
    try {
      results.push_back(naming(place, [&] { return result_of(Json::parse(line)); }));
    } catch (const Json::exception&) {
      notify(concat("skipped a damaged rating: ", place));
    } catch (const InputError& error) {
      notify(concat("skipped a damaged rating: ", error.what()));
    }
  }
}

fs::path results_file(const RunDirectory& run, const std::string& writer) {
  return run.rating_games() / writer / "results.jsonl";
}

}  // namespace

std::vector<RatingResult> read_rating_results(const RunDirectory& run, const Notify& notify) {
  std::vector<RatingResult> results;
  for (const std::string& name : list_names(run.ratings())) {
    if (name.ends_with(".jsonl")) read_lines(run.ratings() / name, results, notify);
  }
  for (const std::string& writer : list_names(run.rating_games()))
    read_lines(results_file(run, writer), results, notify);
  return results;
}

RatingLog::RatingLog(RunDirectory run, const Notify& notify)
    : run_(std::move(run)), pinned_(run_.root()), results_(read_rating_results(run_, notify)) {}

uint64_t RatingLog::number() {
  pinned_.confirm();
  if (number_ == 0) number_ = claim_next_number(run_.rating_games());
  return number_;
}

void RatingLog::record(const RatingResult& result) {
  Json line{{"version", kResultVersion},
            {"first", result.first},
            {"second", result.second},
            {"nodes", result.nodes},
            {"pentanomial", result.pairs}};
  if (result.second_elo) line["second_elo"] = *result.second_elo;
  append_to_file(results_file(run_, RunDirectory::numbered(number())), to_text(line) + '\n');
  results_.push_back(result);
}

}  // namespace shahmat
