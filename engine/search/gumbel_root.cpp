#include "engine/search/gumbel_root.h"

#include <algorithm>
#include <cmath>

namespace shahmat {
namespace {

constexpr float kSmallestPrior = 1e-12F;
constexpr float kRuledOut = -1e6F;

float logit_of(float prior) { return std::log(std::max(prior, kSmallestPrior)); }

}  // namespace

int halving_visits(int simulations, int candidates, int remaining) {
  const int rounds = std::max(1, 32 - std::countl_zero(static_cast<uint32_t>(candidates - 1)));
  return std::max(1, simulations / (rounds * remaining));
}

float mixed_value(float network_value, std::span<const MoveStats> moves) {
  float visits = 0;
  float mass = 0;
  float weighted = 0;
  for (const MoveStats& stats : moves) {
    if (stats.visits == 0) continue;
    const float prior = std::max(stats.prior, kSmallestPrior);
    visits += static_cast<float>(stats.visits);
    mass += prior;
    weighted += prior * stats.value;
  }
  return visits == 0 ? network_value : (network_value + visits * weighted / mass) / (1 + visits);
}

void GumbelRoot::begin(Leaf& root, int ply, Random& random) {
  const float noise = ply < options_.full_noise_plies ? 1.0F : 0.5F;
  candidates_.clear();
  for (size_t i = 0; i < root.moves.size(); ++i) {
    candidates_.push_back({root.moves[i], logit_of(root.priors[i]) + noise * random.gumbel(), 0});
  }
  const size_t kept =
      std::min({static_cast<int>(candidates_.size()), options_.candidates, simulations_});
  std::ranges::partial_sort(candidates_, candidates_.begin() + kept, std::greater(),
                            &Candidate::noisy_logit);
  candidates_.resize(kept);
  // A forced move needs only a value.
  budget_ = root.moves.size() == 1 ? std::max(1, simulations_ / 4) : simulations_;
  begin_round(kept);
}

void GumbelRoot::begin_round(size_t remaining) {
  remaining_ = remaining;
  round_position_ = 0;
  round_length_ = remaining * halving_visits(simulations_, static_cast<int>(candidates_.size()),
                                             static_cast<int>(remaining));
}

// Halved, because values here run from -1 to 1.
float GumbelRoot::sigma_slope(uint32_t most_visits) const {
  return (options_.visit_offset + static_cast<float>(most_visits)) * options_.value_weight / 2;
}

void GumbelRoot::rank_candidates(const Search& search) {
  const float slope = options_.greed * sigma_slope(search.root_move(candidates_[0].move).visits);
  const std::span<Candidate> racing(candidates_.data(), remaining_);
  for (Candidate& candidate : racing) {
    const MoveStats stats = search.root_move(candidate.move);
    const bool out = stats.proof == Proof::Loss || stats.visits == 0;
    candidate.score = out ? kRuledOut : candidate.noisy_logit + slope * stats.value;
  }
  std::ranges::sort(racing, std::greater(), &Candidate::score);
}

Leaf* GumbelRoot::advance(Search& search) {
  while (search.simulations() < budget_ && search.can_continue()) {
    if (round_position_ == round_length_) {
      rank_candidates(search);
      begin_round(std::min(remaining_, std::max<size_t>(2, remaining_ / 2)));
    }
    // If even the leader is mated, PUCT looks for a way out among the other moves.
    const bool all_lost = candidates_[0].score == kRuledOut;
    const Move move = candidates_[round_position_++ % remaining_].move;
    if (Leaf* leaf = search.simulate(all_lost ? Move::none() : move)) return leaf;
  }
  return nullptr;
}

void GumbelRoot::decide(const Search& search, Random& /*random*/, Decision& decision) {
  rank_candidates(search);
  const MoveStats best = search.is_proven() || candidates_[0].score == kRuledOut
                             ? search.best_move()
                             : search.root_move(candidates_[0].move);
  decision.played = best.move;
  decision.value = value_of(best, search);
  decision.moves = search.root_moves();

  const float slope = sigma_slope(std::ranges::max(decision.moves, {}, &MoveStats::visits).visits);
  const float unvisited_value = mixed_value(search.root_estimate().value(), decision.moves);
  const std::span<float> target(decision.target.data(), decision.moves.size());
  for (size_t i = 0; i < target.size(); ++i) {
    const MoveStats& stats = decision.moves[i];
    target[i] = options_.prior_damping * logit_of(stats.prior) +
                slope * (stats.visits > 0 ? stats.value : unvisited_value);
    // In a won or lost position all values are alike, and a mate would not stand out by value.
    const bool misses_a_win = best.proof == Proof::Win && stats.proof != Proof::Win;
    const bool loses_needlessly = stats.proof == Proof::Loss && best.proof != Proof::Loss;
    if (misses_a_win || loses_needlessly) target[i] = kRuledOut;
  }
  const float highest_logit = std::ranges::max(target);
  float total = 0;
  for (float& entry : target) total += entry = std::exp(std::max(entry - highest_logit, -30.0F));
  for (float& entry : target) entry /= total;
}

}  // namespace shahmat
