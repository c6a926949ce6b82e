#pragma once

#include "engine/search/root_policy.h"

namespace shahmat {

struct GumbelOptions {
  int candidates = 12;
  float visit_offset = 50;  // the paper's c_visit
  float value_weight = 1;   // the paper's c_scale, for values on a range of 1
  // Weight of the old logits in the target. At 1, search noise piles up over the generations.
  float prior_damping = 0.4F;
  int full_noise_plies = 30;  // after these the noise is halved
  // Multiplies the values' weight in choosing among the candidates, but not in the target.
  float greed = 3;
};

// Visits for each of `remaining` moves in one round of sequential halving.
int halving_visits(int simulations, int candidates, int remaining);

// The paper's v_mix: the value given to moves that were not visited.
float mixed_value(float network_value, std::span<const MoveStats> moves);

// Sequential halving with Gumbel noise: Danihelka et al., "Policy improvement by planning with
// Gumbel", ICLR 2022.
class GumbelRoot final : public RootPolicy {
 public:
  GumbelRoot(const GumbelOptions& options, int simulations)
      : options_(options), simulations_(simulations) {}

  void begin(Leaf& root, int ply, Random& random) override;
  Leaf* advance(Search& search) override;
  void decide(const Search& search, Random& random, Decision& decision) override;

 private:
  struct Candidate {
    Move move;
    float noisy_logit;
    float score;
  };

  float sigma_slope(uint32_t most_visits) const;
  void rank_candidates(const Search& search);
  void begin_round(size_t remaining);

  GumbelOptions options_;
  int simulations_;
  FixedVector<Candidate, kMaxMoves> candidates_;  // the first `remaining_` are still in the race
  size_t remaining_ = 0;
  uint32_t budget_ = 0;
  size_t round_length_ = 0;
  size_t round_position_ = 0;
};

}  // namespace shahmat
