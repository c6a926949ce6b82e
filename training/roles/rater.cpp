#include "training/roles/rater.h"

#include <cmath>

#include "base/error.h"
#include "base/threads.h"
#include "nn/file/network_file.h"

namespace shahmat {
namespace {

// Lower, and luck would pick anchors and inflate the scale; higher, and matches would say little.
constexpr double kScoreToBecomeAnchor = 0.75;
constexpr size_t kMostGamesAtOnce = 128;

}  // namespace

Rater::Rater(RunDirectory run, const RunConfig& config, uint64_t writer, const Compute& compute,
             const Notify& notify)
    : run_(std::move(run)),
      config_(config),
      writer_(writer),
      games_(config.rating.games + config.rating.games % 2),
      games_at_once_(compute.shares_batches(config.shape) ? std::min(games_, kMostGamesAtOnce) : 1),
      anchor_host_(compute.first_device_alone(), games_at_once_, games_at_once_, notify),
      candidate_host_(compute.first_device_alone(), games_at_once_, games_at_once_, notify),
      networks_(run_, notify),
      random_(derive_seed(~config.seed, writer)) {
  const std::vector<Rating> ratings = read_ratings(run_);
  if (!ratings.empty()) latest_ = ratings.back();
  anchor_rating_.network = "random";
  for (size_t i = ratings.size(); i-- > 0 && !stored_anchor_;) {
    if (!ratings[i].is_anchor) continue;
    try {
      stored_anchor_ = read_network(run_.ratings() / ratings[i].network);
      anchor_rating_ = ratings[i];
    } catch (const InputError& error) {
      notify(concat("skipped a rating anchor: ", error.what()));
    }
  }
}

bool Rater::begin_rating() {
  candidate_ = networks_.next();
  if (!candidate_) return false;
  if (stored_anchor_) anchor_evaluators_ = anchor_host_.load(*stored_anchor_);
  stored_anchor_.reset();
  candidate_evaluators_ = candidate_host_.load(candidate_->network);
  const MoveLimit limit{.nodes = static_cast<uint64_t>(config_.rating.nodes)};
  outcomes_.clear();
  while (tables_.size() < games_at_once_) {
    tables_.push_back({make_search_player(candidate_evaluators_, limit),
                       anchor_evaluators_ ? make_search_player(anchor_evaluators_, limit)
                                          : make_random_player(random_())});
    begin_game(tables_.back());
  }
  return true;
}

void Rater::begin_game(Table& table) {
  table.game.reset();
  if (outcomes_.size() == games_) return;
  table.number = outcomes_.size();
  outcomes_.emplace_back();
  const bool opens_a_pair = table.number % 2 == 0;
  if (opens_a_pair) opening_ = random_opening(false, random_);
  table.game.emplace(opening_, *table.candidate, *table.anchor, opens_a_pair ? White : Black,
                     GameRules{});
}

// Only one player moves in a round, so that all the leaves are for one network.
void Rater::play_moves() {
  const auto is_candidates_turn = [](const Referee* game) {
    return game->played().game.position().mover() == game->played().outcome.first_player;
  };
  std::vector<Referee*> moving;
  for (Table& table : tables_) {
    if (table.game &&
        (moving.empty() || is_candidates_turn(&*table.game) == is_candidates_turn(moving[0]))) {
      moving.push_back(&*table.game);
    }
  }
  std::atomic<bool> failed = false;
  run_in_parallel(static_cast<int>(moving.size()), failed, [&](int i) { moving[i]->play_turn(); });
  nodes_spent_ += moving.size() * config_.rating.nodes;
}

bool Rater::advance() {
  if (!candidate_ && !begin_rating()) return false;
  const Stopwatch clock;
  play_moves();
  for (Table& table : tables_) {
    if (!table.game || !table.game->is_over()) continue;
    outcomes_[table.number] = table.game->played().outcome;
    begin_game(table);
  }
  seconds_spent_ += clock.seconds();
  if (candidate_ &&
      std::ranges::none_of(tables_, [](const Table& table) { return table.game.has_value(); })) {
    tables_.clear();
    conclude(*candidate_);
    candidate_.reset();
  }
  return true;
}

void Rater::conclude(const PublishedNetwork& rated) {
  MatchScore score;
  for (size_t game = 0; game < games_; game += 2) score.add(std::span(outcomes_).subspan(game, 2));
  const EloEstimate estimate = score.elo();
  const Rating rating{
      .network = rated.path.filename(),
      .step = rated.network.steps,
      .elo = anchor_rating_.elo + estimate.elo,
      .margin = std::hypot(anchor_rating_.margin, (estimate.high - estimate.low) / 2),
      .opponent = anchor_rating_.network,
      .games = score.games(),
      .score = score.score(),
      .nodes = config_.rating.nodes,
      .is_anchor = score.score() >= kScoreToBecomeAnchor};
  if (rating.is_anchor) {
    // A copy, because nets/ is thinned.
    write_atomically(run_.ratings() / rating.network, encode_network(rated.network));
    anchor_evaluators_ = candidate_evaluators_;
    std::swap(anchor_host_, candidate_host_);
    anchor_rating_ = rating;
  }
  append_rating(run_, writer_, rating);
  latest_ = rating;
}

}  // namespace shahmat
