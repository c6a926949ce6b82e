#include "training/roles/rater.h"

#include "base/threads.h"
#include "training/rating/reference_players.h"

namespace shahmat {

Rater::Rater(RunDirectory run, const RunConfig& config, const Compute& compute,
             const Notify& notify)
    : run_(std::move(run)),
      config_(config),
      games_at_once_(games_rated_at_once(compute, config.shape, config.rating.games, 1)),
      host_(compute.first_device_alone(), games_at_once_, games_at_once_, notify),
      networks_(run_, notify),
      log_(run_, notify),
      latest_(Ratings(log_.results()).newest()) {}

bool Rater::begin_rating() {
  const auto candidate = networks_.next();
  if (!candidate) return false;
  rating_ =
      std::make_unique<Rating>(RatingPlan(candidate->path.filename(), config_.rating.nodes,
                                          config_.rating.games, static_cast<int>(games_at_once_)),
                               host_.load(candidate->network));
  begin_round();
  return true;
}

void Rater::begin_round() {
  tables_.clear();
  outcomes_.clear();
  const std::optional<RatingRound> round = rating_->plan.next(log_.results());
  if (!round) {
    rating_.reset();
    const Ratings ratings(log_.results());
    store_rating_table(run_, ratings.table(run_));
    latest_ = ratings.newest();
    return;
  }
  rating_->round = *round;
  random_ = Random(log_.next_seed(config_.seed));
  const MoveLimit limit{.nodes = static_cast<uint64_t>(config_.rating.nodes)};
  while (tables_.size() < std::min<size_t>(games_at_once_, round->games)) {
    tables_.push_back(
        {make_search_player(rating_->evaluators, limit), make_reference_player(round->opponent)});
    begin_game(tables_.back());
  }
}

void Rater::begin_game(Table& table) {
  table.game.reset();
  if (std::ssize(outcomes_) == rating_->round.games) return;
  table.number = outcomes_.size();
  outcomes_.emplace_back();
  const bool opens_a_pair = table.number % 2 == 0;
  if (opens_a_pair) opening_ = random_opening(false, random_);
  table.game.emplace(opening_, *table.candidate, *table.reference, opens_a_pair ? White : Black,
                     GameRules{});
}

// The references move first and in turn, so that the candidate's leaves all come together.
void Rater::play_moves() {
  std::vector<Referee*> moving;
  for (Table& table : tables_) {
    if (!table.game) continue;
    const PlayedGame& played = table.game->played();
    if (played.game.position().mover() != played.outcome.first_player && !table.game->is_over()) {
      table.game->play_turn();
      nodes_spent_ += rating_->round.opponent.nodes;
    }
    if (!table.game->is_over()) moving.push_back(&*table.game);
  }
  if (moving.empty()) return;
  std::atomic<bool> failed = false;
  run_in_parallel(static_cast<int>(moving.size()), failed, [&](int i) { moving[i]->play_turn(); });
  nodes_spent_ += moving.size() * config_.rating.nodes;
}

bool Rater::advance() {
  if (!rating_ && !begin_rating()) return false;
  if (!rating_) return true;
  const Stopwatch clock;
  play_moves();
  for (Table& table : tables_) {
    if (!table.game || !table.game->is_over()) continue;
    outcomes_[table.number] = table.game->played().outcome;
    begin_game(table);
  }
  if (std::ranges::none_of(tables_, [](const Table& table) { return table.game.has_value(); }))
    end_round();
  seconds_spent_ += clock.seconds();
  return true;
}

void Rater::end_round() {
  MatchScore score;
  for (size_t game = 0; game < outcomes_.size(); game += 2)
    score.add(std::span(outcomes_).subspan(game, 2));
  log_.record(rating_->plan.result_of(rating_->round, score.pairs));
  begin_round();
}

int games_rated_at_once(const Compute& compute, const Architecture& shape, int games, int threads) {
  constexpr int kMostOnADevice = 128;
  return compute.shares_batches(shape) ? std::min(games + games % 2, kMostOnADevice) : threads;
}

}  // namespace shahmat
