#include "nn/probe/probe.h"

#include <cmath>

#include "engine/board/movegen.h"

namespace shahmat {

Network probe_network(const Architecture& shape, uint64_t seed) {
  Network network = random_network(shape, seed);
  Random random(seed);
  const Layout layout = tensor_layout(shape);
  for (size_t i = 0; i < layout.size(); ++i) {
    const float spread = layout[i].dims.size() == 1 ? 0.2F : layout[i].initial_deviation;
    for (float& value : network.tensors[i]) value += spread * (random.uniform() - 0.5F);
  }
  if (shape.family->adjust_probe) shape.family->adjust_probe(network);
  return network;
}

ProbePositions::ProbePositions(size_t count) : games_(count) {
  Random random(1);
  for (Game& game : games_) {
    if (random.chance(0.25)) game.restart(Position::chess960(static_cast<int>(random.below(960))));
    const uint64_t root = random.below(16);
    play_random_moves(game, static_cast<int>(root * root + random.below(2)), random);
  }
  // Some weights show only in promotions.
  const auto promotes = [](Move move) { return move.promotion() != NoPiece; };
  while (count > 1 && std::ranges::none_of(legal_moves(games_[1].position()), promotes)) {
    games_[1] = Game();
    play_random_moves(games_[1], static_cast<int>(random.below(200)), random);
  }
}

std::vector<Leaf> ProbePositions::leaves() const {
  std::vector<Leaf> leaves(games_.size());
  for (size_t i = 0; i < leaves.size(); ++i) {
    leaves[i].history = games_[i].history();
    leaves[i].moves = legal_moves(games_[i].position());
  }
  return leaves;
}

std::vector<Leaf> ProbePositions::evaluated_by(const EvaluatorFactory& evaluators) const {
  std::vector<Leaf> all = leaves();
  std::vector<Leaf*> pointers;
  pointers.reserve(all.size());
  for (Leaf& leaf : all) pointers.push_back(&leaf);
  const auto evaluator = evaluators();
  for (size_t first = 0; first < all.size(); first = 2 * first + 1) {
    evaluator->submit(std::span(pointers).subspan(first, std::min(first + 1, all.size() - first)));
    evaluator->collect();
  }
  return all;
}

double largest_difference(const Leaf& a, const Leaf& b) {
  double largest = 0;
  const auto compare = [&](double x, double y) {
    largest = std::max(largest, std::isfinite(x - y) ? std::abs(x - y) : HUGE_VAL);
  };
  compare(a.wdl.win, b.wdl.win);
  compare(a.wdl.draw, b.wdl.draw);
  compare(a.wdl.loss, b.wdl.loss);
  compare(a.moves_left / 1000, b.moves_left / 1000);
  for (size_t move = 0; move < a.moves.size(); ++move) compare(a.priors[move], b.priors[move]);
  return largest;
}

double largest_difference(const std::vector<Leaf>& a, const std::vector<Leaf>& b) {
  double largest = 0;
  for (size_t i = 0; i < a.size(); ++i) largest = std::max(largest, largest_difference(a[i], b[i]));
  return largest;
}

double relative_error(const TensorValues& seen, const TensorValues& expected) {
  double errors = 0;
  double squares = 0;
  for (size_t tensor = 0; tensor < seen.size(); ++tensor) {
    for (size_t i = 0; i < seen[tensor].size(); ++i) {
      errors += std::pow(seen[tensor][i] - expected[tensor][i], 2);
      squares += std::pow(expected[tensor][i], 2);
    }
  }
  return std::sqrt(errors / squares);
}

}  // namespace shahmat
