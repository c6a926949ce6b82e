#include "training/roles/rater.h"

namespace shahmat {

Rater::Rater(const RunDirectory& run, const RunConfig& config, const Compute& compute,
             const Notify& notify)
    : run_(run),
      nodes_(config.rating.nodes),
      games_at_once_(games_rated_at_once(compute, config.shape, config.rating.games, 1)),
      host_(compute.first_device_alone(), games_at_once_, 1, notify),
      networks_(run, notify),
      tournament_(run,
                  {.nodes = static_cast<uint64_t>(nodes_),
                   .games = config.rating.games,
                   .games_at_once = games_at_once_,
                   .seed = config.seed,
                   .evaluators = [this](const Network& network) { return host_.load(network); },
                   .observer = {notify}}),
      latest_(Ratings(tournament_.results()).newest()) {}

void Rater::next_round() {
  round_ = tournament_.next_round();
  if (round_ != nullptr) return;
  candidate_.reset();
  const Ratings ratings(tournament_.results());
  store_rating_table(run_, ratings.table(run_));
  latest_ = ratings.newest();
}

bool Rater::advance() {
  if (round_ == nullptr) {
    candidate_ = networks_.next();
    if (!candidate_) return false;
    tournament_.begin_rating(*candidate_);
    next_round();
    return true;
  }
  const Stopwatch clock;
  for (int turn = 0; turn < 2 * nodes_; ++turn) {
    const std::optional<size_t> evaluations = round_->advance();
    if (!evaluations) {
      next_round();
      break;
    }
    nodes_spent_ += *evaluations;
  }
  seconds_spent_ += clock.seconds();
  return true;
}

}  // namespace shahmat
