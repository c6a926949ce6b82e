#include "engine/play/line_selection.h"

#include "engine/search/selection.h"

namespace shahmat {
namespace {

constexpr float kLineValueWeight = 13.6F;
constexpr float kRestExploration = SearchOptions{}.exploration;
// The moves that compete for the last line get at most so many lines' visits between them.
constexpr uint64_t kLinesForTheRest = 3;

bool is_open(const MoveStats& stats) { return stats.proof == Proof::None; }

// Those under way included.
uint64_t visits_given(const Tree& tree, const Link* link) {
  return link == nullptr ? 0 : tree[link->child].visits + tree[link->child].pending;
}

struct Rival {
  Link* link;  // null if unvisited
  float value, prior;
  uint64_t visits;
};

// PUCT as if these were the only moves. Their priors are flattened: a policy is taught which move
// is best, and knows less of the order of the others.
Link* select_rival(const Tree& tree, std::span<const Rival> rivals, float next_prior) {
  float visits = 0, value = 0, priors = 0;
  for (const Rival& rival : rivals) {
    visits += static_cast<float>(rival.visits);
    value += static_cast<float>(rival.visits) * rival.value;
    priors += std::sqrt(rival.prior);
  }
  if (visits == 0) return rivals.front().link;
  const float exploration = kRestExploration * std::sqrt(visits) / std::max(priors, 1e-9F);
  const Node& root = tree.root();
  Link* chosen = nullptr;
  float best = root.child_count < root.edge_count
                   ? value / visits + exploration * std::sqrt(next_prior)
                   : kLostValue;
  for (const Rival& rival : rivals) {
    const float score =
        rival.value + exploration * std::sqrt(rival.prior) / static_cast<float>(1 + rival.visits);
    if (rival.link == nullptr || score <= best) continue;
    best = score;
    chosen = rival.link;
  }
  return chosen;
}

}  // namespace

void rank_for_lines(std::span<MoveStats> moves, size_t count) {
  const uint32_t most_visits = std::max(1U, std::ranges::max(moves, {}, &MoveStats::visits).visits);
  const auto as_ranked = [&](MoveStats stats) {
    if (stats.proof != Proof::Draw) return stats;
    // Where tables say that many moves draw, the search's values break the tie.
    stats.prior = stats.visits > 0 ? 2 + stats.value : stats.prior;
    stats.visits = most_visits;
    stats.value = 0;
    return stats;
  };
  std::ranges::partial_sort(
      moves, moves.begin() + static_cast<ptrdiff_t>(std::min(count, moves.size())),
      [](const MoveStats& a, const MoveStats& b) { return ranks_above(a, b, kLineValueWeight); },
      as_ranked);
}

RootMoves LineSelection::root_moves(const Tree& tree) const {
  RootMoves moves = moves_of(tree, tree.root());
  for (MoveStats& stats : moves) {
    if (std::ranges::count(mating, stats.move) > 0) stats.proof = Proof::Win;
  }
  return moves;
}

bool LineSelection::is_settled(const Tree& tree) const {
  const RootMoves moves = root_moves(tree);
  return std::cmp_greater_equal(std::ranges::count(moves, Proof::Win, &MoveStats::proof), count) ||
         std::ranges::none_of(moves, is_open);
}

Link* LineSelection::select(const Tree& tree) const {
  Node& root = tree.root();
  RootMoves moves = root_moves(tree);
  const std::span all(moves.begin(), moves.size());
  rank_for_lines(all, count);

  Link* neediest = nullptr;
  uint64_t fewest = UINT64_MAX;
  for (const MoveStats& leader : all.first(count - 1)) {
    Link* link = tree.find_link(root, leader.move);
    if (!is_open(leader) || visits_given(tree, link) >= fewest) continue;
    fewest = visits_given(tree, link);
    neediest = link;
  }

  FixedVector<Rival, kMaxMoves> rivals;
  const MoveStats* best_rival = nullptr;
  uint64_t rivals_visits = 0;
  for (const MoveStats& stats : all.subspan(count - 1)) {
    if (!is_open(stats)) continue;
    Link* link = tree.find_link(root, stats.move);
    rivals.push_back(
        {link, stats.value, network_prior(*evaluated_root, stats.move), visits_given(tree, link)});
    rivals_visits += visits_given(tree, link);
    if (best_rival == nullptr || ranks_above(stats, *best_rival, kLineValueWeight))
      best_rival = &stats;
  }
  if (best_rival == nullptr) return neediest;
  const uint64_t last_line_visits = std::max(
      visits_given(tree, tree.find_link(root, best_rival->move)), rivals_visits / kLinesForTheRest);
  if (fewest <= last_line_visits) return neediest;
  const bool unvisited = root.child_count < root.edge_count;
  return select_rival(tree, {rivals.begin(), rivals.size()},
                      unvisited ? network_prior(*evaluated_root, next_edge(root).move()) : 0);
}

}  // namespace shahmat
