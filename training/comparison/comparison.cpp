#include "training/comparison/comparison.h"

#include <cmath>
#include <deque>

#include "base/error.h"
#include "nn/file/network_file.h"
#include "rundir/rating/pooling.h"
#include "training/comparison/recipes.h"

namespace shahmat {
namespace {

constexpr size_t kMostMilestones = 5, kMostComparedRuns = 100;
constexpr int kUsualGames = 200;

// A network, and its games.
struct Sample {
  Tournament* tournament;
  Milestone milestone;
  int games_asked = 0;
  bool is_spent = false;  // it cannot have more
  std::optional<FittedRating> rating{};

  void play(int more_games) {
    const int before = rating ? rating->games : -1;
    games_asked = std::max(games_asked, before) + more_games;
    tournament->rate_one({milestone.path, read_network(milestone.path)}, games_asked);
    const Ratings ratings = tournament->ratings();
    for (const NetworkRating& network : ratings.networks()) {
      if (network.network == milestone.path.filename() && !network.provisional) rating = network;
    }
    is_spent = !rating || rating->games == before;
  }
};

// Of a curve: the same milestone of each seed.
using Point = std::vector<Sample>;
using Curve = std::vector<Point>;

std::vector<FittedRating> ratings_of(const Point& point) {
  std::vector<FittedRating> ratings;
  for (const Sample& sample : point) {
    if (sample.rating) ratings.push_back(*sample.rating);
  }
  return ratings;
}

// Null if no more games are to be played.
Sample* most_worth_games(std::span<Point* const> points, int round, int games_for_each) {
  Sample* chosen = nullptr;
  double most = 0;
  int64_t games_left = 0;
  for (Point* point : points) {
    const std::vector<FittedRating> ratings = ratings_of(*point);
    if (ratings.size() < point->size()) continue;
    for (size_t i = 0; i < ratings.size(); ++i) {
      games_left += games_for_each - ratings[i].games;
      const double gain = (*point)[i].is_spent ? 0 : narrowing(ratings, i, round);
      if (gain > most) chosen = &(*point)[i];
      most = std::max(most, gain);
    }
  }
  return games_left > 0 ? chosen : nullptr;
}

void spend_games(std::vector<Curve>& curves, int games_for_each, const std::stop_token& stop) {
  const int round = std::max(2, games_for_each / 5);
  std::vector<Point*> points;
  for (Curve& curve : curves) {
    for (Point& point : curve) points.push_back(&point);
  }
  for (Point* point : points) {
    for (Sample& sample : *point) sample.play(round);
  }
  while (Sample* sample = most_worth_games(points, round, games_for_each)) {
    if (stop.stop_requested()) return;
    sample->play(round);
  }
}

Json json_of(const Curve& curve) {
  Json rows = Json::array();
  for (const Point& point : curve) {
    const std::vector<FittedRating> ratings = ratings_of(point);
    if (ratings.size() < point.size()) continue;
    Json networks = Json::array();
    // Geometric means, since strength grows with the logarithm.
    double minutes = 1;
    double positions = 1;
    for (size_t i = 0; i < point.size(); ++i) {
      const Milestone& each = point[i].milestone;
      networks.push_back(row_with({{"network", each.path.string()},
                                   {"minutes", each.minutes},
                                   {"positions", std::llround(each.positions)}},
                                  ratings[i]));
      minutes *= std::pow(each.minutes, 1.0 / static_cast<double>(point.size()));
      positions *= std::pow(each.positions, 1.0 / static_cast<double>(point.size()));
    }
    Json row =
        row_with({{"minutes", minutes}, {"positions", std::llround(positions)}}, pooled(ratings));
    row["networks"] = std::move(networks);
    rows.insert(rows.begin(), std::move(row));
  }
  return rows;
}

void check_runs(std::span<const RunDirectory> runs) {
  if (runs.size() > kMostComparedRuns)
    throw InputError("at most ", kMostComparedRuns, " runs can be compared");
  std::set<fs::path> seen;
  for (const RunDirectory& run : runs) {
    if (!run.exists()) throw InputError("there is no run in ", run.root().string());
    if (!seen.insert(fs::canonical(run.root())).second)
      throw InputError(run.root().string(), " is given twice");
  }
}

}  // namespace

Json compare_runs(std::span<const RunDirectory> runs, Axis axis, RateOptions options,
                  const std::stop_token& stop, const Observer& observer) {
  check_runs(runs);
  std::vector<std::vector<Milestone>> milestones;
  std::vector<fs::path> newest;
  uint64_t nodes = UINT64_MAX;
  for (const RunDirectory& run : runs) {
    newest.push_back(
        milestones.emplace_back(milestones_of(run, axis, kMostMilestones)).front().path);
    nodes = std::min(nodes, tournament_options(run, options, stop, observer).nodes);
  }
  options.nodes = nodes;
  options.games = options.games.value_or(kUsualGames);

  const std::vector<Recipe> recipes = recipes_of(runs, newest);
  std::deque<Tournament> tournaments;
  std::vector<Curve> curves;
  for (const Recipe& recipe : recipes) {
    Curve& curve = curves.emplace_back(kMostMilestones);
    for (const size_t run : recipe.runs) {
      Tournament& own = tournaments.emplace_back(
          runs[run], tournament_options(runs[run], options, stop, observer));
      curve.resize(std::min(curve.size(), milestones[run].size()));
      for (size_t i = 0; i < curve.size(); ++i) curve[i].push_back({&own, milestones[run][i]});
    }
  }
  spend_games(curves, *options.games, stop);

  Json rows = Json::array();
  for (size_t i = 0; i < recipes.size(); ++i) {
    Json names = Json::array();
    for (const size_t run : recipes[i].runs) names.push_back(runs[run].root().string());
    rows.push_back({{"name", recipes[i].name}, {"runs", names}, {"points", json_of(curves[i])}});
  }
  return {{"anchor", kScaleAnchor},
          {"nodes", nodes},
          {"against", axis == Axis::Minutes ? "minutes" : "positions"},
          {"curves", rows}};
}

}  // namespace shahmat
