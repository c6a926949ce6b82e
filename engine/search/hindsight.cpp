#include "engine/search/hindsight.h"

#include "engine/search/selection.h"

namespace shahmat {
namespace {

constexpr float kValueUnits = 32000;
// A sharpened prior counts as at least this when it is flattened, so that every move gets its turn.
constexpr float kPriorOffset = 1e-9F;
constexpr float kUsualCaptureShare = 0.3F;
// Of the sum of a position's squared priors.
constexpr float kUsualCertainty = 0.27F;
constexpr float kHistoryRate = 0.055F, kPairRate = 0.3F;
// Taken off a move's value, over the root of its visits, before it can count as the best.
constexpr float kLuck = 0.25F;

size_t slot_of(Move move) { return move.kind() * 64 + move.to(); }
float one_if_in(Bitboard set, Square square) { return contains(set, square) ? 1 : 0; }

// The fifty-move rule changes a position's worth, but not from one move to the next.
uint64_t key_of(const Position& position) {
  return position.key() + position.halfmove_clock() / 32 * 0x9E3779B97F4A7C15ULL;
}
uint16_t check_of(uint64_t key) { return static_cast<uint16_t>(key >> 48 | 1); }

// Where each type of piece would attack the enemy king from.
std::array<Bitboard, kPieceTypes> checking_squares(const Position& position) {
  const Square king = position.king(~position.mover());
  const Bitboard diagonal = bishop_attacks(king, position.occupied());
  const Bitboard straight = rook_attacks(king, position.occupied());
  return {pawn_attacks(~position.mover(), bit(king)),
          knight_attacks(king),
          diagonal,
          straight,
          diagonal | straight,
          0};
}

// Makes the edges' priors proportional to 2 to the power of `logs`, which this overwrites.
void set_priors(std::span<Edge> edges, float* logs) {
  for (size_t i = 0; i < edges.size(); ++i) logs[i] = fast_exp2(logs[i]);
  float total = 0;
  for (size_t i = 0; i < edges.size(); ++i) total += logs[i];
  const float scale = 1 / total;
  for (size_t i = 0; i < edges.size(); ++i) edges[i] = Edge::of(edges[i].move(), logs[i] * scale);
}

}  // namespace

Hindsight::Hindsight(const SearchOptions& options)
    : options_(options), constants_(options.adaptation.value_or(Adaptation{})) {}

void Hindsight::forget() {
  history_ = {};
  replies_ = {};
  follow_ups_ = {};
  values_ = {};
}

size_t Hindsight::row_after(Move move, Color mover) {
  return (slot_of(move) * 2 + mover) * 97 % kRowStarts;
}

LeafResult Hindsight::correct(const Leaf& leaf, LeafResult result) const {
  const Position& position = leaf.position();
  const uint64_t key = key_of(position);
  const KnownValue known = values_[key % kValueSlots];
  const Bitboard enemies = position.pieces(~position.mover());
  float captures = 0;
  for (size_t i = 0; i < leaf.moves.size(); ++i)
    captures += one_if_in(enemies, leaf.moves[i].to()) * leaf.priors[i];

  const float variance = 1 - result.draw - result.value * result.value;
  float value =
      result.value - constants_.capture_value * variance * (captures - kUsualCaptureShare);
  if (known.check == check_of(key))
    value +=
        constants_.transposition_share * (static_cast<float>(known.value) / kValueUnits - value);
  value = std::clamp(value, -options_.value_scale, options_.value_scale);
  const float discount = constants_.capture_discount * captures +
                         (position.in_check() ? constants_.check_discount : 0);
  return {value, std::min(result.draw, 1 - std::abs(value)), fast_exp2(-discount)};
}

void Hindsight::shape_priors(Node& node, const Arrival& arrival) const {
  const Color mover = arrival.position.mover();
  const Bitboard enemies = arrival.position.pieces(~mover);
  const auto checks = checking_squares(arrival.position);
  const float* replies = &replies_[row_after(arrival.last, mover)];
  const float* follow_ups = &follow_ups_[row_after(arrival.before_last, mover)];
  const std::span<Edge> edges = node.edges();

  std::array<float, kMaxMoves> logs;
  float certainty = kPriorOffset;
  for (size_t i = 0; i < edges.size(); ++i) {
    const Move move = edges[i].move();
    const size_t slot = slot_of(move);
    certainty += edges[i].prior() * edges[i].prior();
    logs[i] = constants_.history_bonus * history_[mover][slot] +
              constants_.reply_bonus * replies[slot] +
              constants_.follow_up_bonus * follow_ups[slot] +
              constants_.capture_bonus * one_if_in(enemies, move.to()) +
              constants_.check_bonus * one_if_in(checks[move.piece()], move.to());
  }
  for (size_t i = 0; i < edges.size(); ++i)
    logs[i] += constants_.sharpness * fast_log2(edges[i].prior() + kPriorOffset);
  set_priors(edges, logs.data());
  node.boldness = fast_power(certainty / kUsualCertainty, constants_.certainty_power);
  node.next_edge_is_best = false;
}

void Hindsight::review(const Tree& tree, Node& node, const Arrival& arrival) {
  const uint64_t key = key_of(arrival.position);
  values_[key % kValueSlots] = {check_of(key), static_cast<int16_t>(node.value * kValueUnits)};
  // Two visits have compared no moves.
  if (node.reviews++ == 0) return;
  learn_moves(tree, node, arrival);
  flatten_priors(tree, node);
}

void Hindsight::learn_moves(const Tree& tree, const Node& node, const Arrival& arrival) {
  const std::span<const Link> links = tree.links(node);
  if (links.size() < 2) return;
  const Link* best = &*std::ranges::max_element(links, {}, [&](const Link& link) {
    return link.value -
           kLuck / std::sqrt(static_cast<float>(std::max(tree[link.child].visits, 1U)));
  });
  const Color mover = arrival.position.mover();
  float* replies = &replies_[row_after(arrival.last, mover)];
  float* follow_ups = &follow_ups_[row_after(arrival.before_last, mover)];
  for (const Link& link : links) {
    const Edge edge = tree[link.child].edge;
    const float surprise = (&link == best ? 1.0F : 0.0F) - edge.prior() / node.visited_prior;
    const auto learn = [&](float& entry, float rate) {
      entry += rate * (surprise - std::abs(surprise) * entry);
    };
    const size_t slot = slot_of(edge.move());
    learn(history_[mover][slot], kHistoryRate);
    learn(replies[slot], kPairRate);
    learn(follow_ups[slot], kPairRate);
  }
}

void Hindsight::flatten_priors(const Tree& tree, Node& node) const {
  const std::span<Edge> edges = node.edges();
  std::array<float, kMaxMoves> logs;
  for (size_t i = 0; i < edges.size(); ++i)
    logs[i] = constants_.flattening * fast_log2(edges[i].prior() + kPriorOffset);
  set_priors(edges, logs.data());
  node.visited_prior = 0;
  node.next_edge_is_best = false;
  const std::span<Link> links = tree.links(node);
  for (size_t i = 0; i < links.size(); ++i) {
    Node& child = tree[links[i].child];
    child.edge = edges[i];
    node.visited_prior += edges[i].prior();
    show_in(links[i], child, options_);
  }
}

}  // namespace shahmat
