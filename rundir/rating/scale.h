#pragma once

#include <cstdint>
#include <span>
#include <string>

// The one scale of all ratings: a ladder of players whose ratings are fixed. docs/ratings.md says
// how they were measured.
namespace shahmat {

// The network builtin-small with plain PUCT, making a share of its moves at random.
struct Reference {
  uint64_t nodes;
  int random_percent;
  double elo;

  std::string name() const;
};

// It stands at 0.
constexpr const char* kScaleAnchor = "Stockfish 15.1 at 1000 nodes";
constexpr uint64_t kScaleAnchorNodes = 1000;

// No one number predicts a player's results against every opponent. This is the deviation that is
// left however many games it plays, and a network's interval includes it.
constexpr double kScaleDeviation = 20;

// Weakest first, which is random moves.
std::span<const Reference> references();

// A phrase such as "about as strong as builtin-small at 8 nodes a move, or Stockfish 15.1 at 700".
std::string strength_in_words(double elo);
// At which builtin-small is nearest to that rating.
uint64_t reference_nodes_near(double elo);

}  // namespace shahmat
