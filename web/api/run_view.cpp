#include "web/api/run_view.h"

#include <algorithm>
#include <ranges>

#include "engine/board/movegen.h"
#include "engine/notation/move_text.h"
#include "engine/notation/pgn.h"
#include "records/file/shard.h"
#include "rundir/heartbeat.h"
#include "rundir/metrics.h"
#include "rundir/ratings.h"
#include "rundir/workers.h"
#include "training/status/status.h"
#include "web/api/rules.h"

namespace shahmat::web {
namespace {

constexpr size_t kMetricRows = 500;
constexpr size_t kRecentGames = 24;
constexpr size_t kWorkersTried = 16;
constexpr size_t kOpeningNetworks = 12;
constexpr size_t kOpeningPlies = 8;

// A list for each figure, with null where a row lacks it.
Json columns_of(const std::vector<Json>& rows) {
  Json columns = Json::object();
  for (size_t i = 0; i < rows.size(); ++i) {
    for (const auto& [name, value] : rows[i].items()) {
      if (!columns.contains(name)) columns[name] = Json(rows.size(), Json());
      if (value.is_number()) columns[name][i] = value;
    }
  }
  return columns;
}

// At most `count`, evenly spread, with the first and the last.
template <typename T>
std::vector<T> spread(const std::vector<T>& all, size_t count) {
  if (all.size() <= count) return all;
  std::vector<T> chosen;
  chosen.reserve(count);
  for (size_t i = 0; i < count; ++i) chosen.push_back(all[i * (all.size() - 1) / (count - 1)]);
  return chosen;
}

Json game_row(const GameRecord& record, const std::string& worker) {
  Game game(record.start);
  for (const MoveRecord& entry : record.moves) game.play(entry.move);
  Json row = game_fields(game, record.start.needs_chess960());
  row.update({{"result", result_text(record.result)},
              {"ending", name_of(record.ending)},
              {"worker", worker}});
  return row;
}

// The network's own first choices, with no search.
Json favourite_opening(Evaluator& evaluator) {
  Json first_moves = Json::object();
  Json line = Json::array();
  Game game;
  while (game.moves().size() < kOpeningPlies && game.ending() == Ending::None) {
    Leaf leaf;
    leaf.history = game.history();
    leaf.moves = legal_moves(game.position());
    evaluator.evaluate(leaf);
    const std::span<const float> priors(leaf.priors.data(), leaf.moves.size());
    for (size_t i = 0; game.moves().empty() && i < priors.size(); ++i)
      first_moves[to_san(game.position(), leaf.moves[i])] = priors[i];
    const Move best = leaf.moves[std::ranges::max_element(priors) - priors.begin()];
    line.push_back(to_san(game.position(), best));
    game.play(best);
  }
  return {{"first_moves", first_moves}, {"line_san", line}};
}

}  // namespace

Json RunView::overview() const {
  Json ratings = Json::array();
  // The status names any damage.
  const Ratings fit(read_rating_results(run_, [](const std::string&) {}));
  for (const NetworkRating& rating : spread(fit.networks(), kMetricRows))
    ratings.push_back({{"step", rating.step}, {"elo", rating.elo}, {"margin", rating.margin()}});
  Json networks = Json::array();
  for (const Publication& file : run_.list_networks())
    networks.push_back({{"name", file.path.filename().string()}, {"step", file.step}});
  return {{"status", read_status(run_)},
          {"ratings", ratings},
          {"networks", networks},
          {"metrics", columns_of(sample_metrics(run_, kMetricRows))}};
}

Json RunView::recent_games() const {
  const std::vector<std::string> workers = list_names(run_.workers());
  Json games = Json::array();
  for (const std::string& worker :
       workers | std::views::reverse | std::views::take(kWorkersTried)) {
    const auto shards = read_heartbeat(run_.workers() / worker).value("shards", uint64_t{0});
    if (shards == 0 || games.size() == kRecentGames) continue;
    std::vector<GameRecord> records;
    try {
      records = read_checked_shard(run_.root() / run_shard(worker, shards - 1));
    } catch (const InputError&) {
      continue;  // damaged or deleted, which is for the learner to report
    }
    for (const GameRecord& record : records | std::views::reverse) {
      if (games.size() < kRecentGames && record.moves.size() <= kMaxPlies)
        games.push_back(game_row(record, worker));
    }
  }
  return {{"games", games}};
}

Json RunView::openings() {
  const std::scoped_lock lock(mutex_);
  std::map<fs::path, Json> earlier = std::exchange(openings_, {});
  Json networks = Json::array();
  for (const Publication& file : spread(run_.list_networks(), kOpeningNetworks)) {
    Json row = std::move(earlier[file.path]);
    try {
      if (row.is_null()) row = favourite_opening(*open_(file.path)());
    } catch (const InputError&) {
      continue;  // damaged, or thinned out just now
    }
    row.update({{"name", file.path.filename().string()}, {"step", file.step}});
    networks.insert(networks.begin(), openings_[file.path] = row);
  }
  return {{"networks", networks}};
}

}  // namespace shahmat::web
