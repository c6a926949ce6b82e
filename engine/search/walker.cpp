#include "engine/search/walker.h"

#include <cassert>

#include "base/prefetch.h"
#include "engine/board/movegen.h"
#include "engine/search/repetition.h"
#include "engine/tablebase/tablebase.h"

namespace shahmat {

Leaf& Walker::plant(Tree& tree, History history, std::span<const Move> only) {
  set_root(history);
  leaf_.history = line_;
  generate_legal_moves(line_.back(), leaf_.moves);
  if (!only.empty()) {
    const auto dropped = std::ranges::remove_if(
        leaf_.moves, [&](Move move) { return std::ranges::count(only, move) == 0; });
    leaf_.moves.resize(leaf_.moves.size() - dropped.size());
  }
  assert(!leaf_.moves.empty());
  tree.unmark();
  forget_space();
  begin(tree, tree.add_root(space_, leaf_.moves.size()));
  return leaf_;
}

void Walker::set_root(History history) {
  const size_t needed = std::max<size_t>(kMaxHistory, history.back().halfmove_clock() + 1);
  history = history.last(std::min(needed, history.size()));
  line_.assign(history.begin(), history.end());
  root_line_length_ = line_.size();
  if (hindsight_ != nullptr) entered_.assign(line_.size(), Move::none());
}

void Walker::enter(Move move) {
  extend(line_, move);
  if (hindsight_ == nullptr) return;
  if (entered_.size() < line_.size()) entered_.resize(line_.size());
  entered_[line_.size() - 1] = move;
}

Arrival Walker::arrival_at(size_t index) const {
  return {line_[index], entered_[index], index > 0 ? entered_[index - 1] : Move::none()};
}

void Walker::begin(const Tree& tree, Node& top) {
  tree_ = &tree;
  top_line_length_ = line_.size();
  path_.assign(1, {&top});
  tally_ = {};
}

// For the player who has just moved.
Proof Walker::known_result() {
  last_cycle_ = SIZE_MAX;
  const Ending ending = ending_of(line_.back(), !leaf_.moves.empty());
  if (ending == Ending::Checkmate) return Proof::Win;
  if (ending != Ending::None) return Proof::Draw;
  if (options_.any_repeat_draws && line_.back().repetitions() > 0) return Proof::Draw;
  if (const size_t start = cycle_start(line_, root_line_length_); start > 0) {
    last_cycle_ = start;
    highest_cycle_ = std::min(highest_cycle_, start);
    return Proof::Draw;
  }
  if (tablebase_ == nullptr || line_.back().halfmove_clock() > 0) return Proof::None;
  const std::optional<int> value = tablebase_->value(line_.back());
  if (!value) return Proof::None;
  ++tablebase_hits_;
  if (*value == 0) return Proof::Draw;
  return *value < 0 ? Proof::Win : Proof::Loss;
}

Link* Walker::expand(Tree& tree, Node& parent, Move move) {
  if (hindsight_ != nullptr && parent.visits == 1 && parent.child_count == 0)
    hindsight_->shape_priors(parent, arrival_at(line_.size() - 1));
  if (move) {
    const std::span<Edge> unvisited = parent.edges().subspan(parent.child_count);
    std::swap(unvisited[0], *std::ranges::find(unvisited, move, &Edge::move));
  }
  enter(move ? move : next_edge(parent).move());
  generate_legal_moves(line_.back(), leaf_.moves);
  const Proof proof = known_result();
  Link* link = tree.add_child(space_, parent, proof == Proof::None ? leaf_.moves.size() : 0);
  leaf_.history = line_;
  if (link == nullptr) {
    found_tree_full_ = true;
  } else if (proof != Proof::None) {
    const bool on_the_board = proof == Proof::Draw || leaf_.moves.empty();
    tree[link->child].prove(proof, on_the_board ? 0 : kTablebasePlies);
  }
  return link;
}

inline Node& Walker::step_down(const Link& link) {
  const auto index = static_cast<uint32_t>(&link - tree_->links(*path_.back().node).data());
  return *path_.emplace_back(PathStep{&(*tree_)[link.child], index}).node;
}

Leaf* Walker::simulate(Tree& tree, Move first) {
  line_.resize(top_line_length_);
  path_.resize(1);
  Node* node = path_[0].node;
  const Link* link = first ? tree.find_link(*node, first) : select_child(tree, *node, options_);
  for (; link != nullptr; link = select_child(tree, *node, options_)) {
    node = &step_down(*link);
    enter(node->edge.move());
    if (node->proof != Proof::None) {
      finish_visit({node->value, node->draw}, false);
      return nullptr;
    }
  }
  link = expand(tree, *node, path_.size() == 1 ? first : Move::none());
  if (link == nullptr) return nullptr;
  node = &step_down(*link);
  if (node->proof == Proof::None) return &leaf_;
  for (size_t depth = 0; depth < path_.size(); ++depth) {
    if (top_line_length_ - root_line_length_ + depth >= last_cycle_)
      path_[depth].node->on_cycle = true;
  }
  finish_visit({node->value, node->draw}, true);
  return nullptr;
}

bool Walker::accept_evaluation() {
  const bool finite = leaf_.is_finite();
  if (!finite) {
    leaf_.priors.fill(1 / static_cast<float>(leaf_.moves.size()));
    leaf_.wdl = {};
  }
  const std::span<Edge> edges = path_.back().node->edges();
  for (size_t i = 0; i < edges.size(); ++i) edges[i] = Edge::of(leaf_.moves[i], leaf_.priors[i]);
  const LeafResult result{-options_.value_scale * leaf_.wdl.value(),
                          1 - options_.value_scale * (1 - leaf_.wdl.draw)};
  finish_visit(hindsight_ != nullptr && finite ? hindsight_->correct(leaf_, result) : result,
               false);
  return finite;
}

void Walker::finish_visit(LeafResult result, bool proving) {
  const Results one{1, result.value, result.draw, 1, result.weight};
  add_to(*path_.back().node, one);
  const Results arrived =
      back_up(*tree_, path_, one, proving, options_, [&](Node& node, size_t depth) {
        review(node, top_line_length_ - root_line_length_ + depth);
      });
  ++tally_.visits;
  tally_.count += result.weight;
  tally_.value += result.weight * arrived.value;
  tally_.draw += result.weight * arrived.draw;
  deepest_ = std::max(deepest_, static_cast<uint32_t>(line_.size() - root_line_length_));
}

void Walker::prefetch_leaf() const {
  constexpr size_t kUsualMoves = 32;
  prefetch(this, reinterpret_cast<const char*>(leaf_.moves.begin() + kUsualMoves) -
                     reinterpret_cast<const char*>(this));
  // The count of moves lies just before the priors.
  prefetch(leaf_.priors.data() - 2, kUsualMoves * sizeof(float));
  prefetch(&leaf_.wdl, sizeof(Leaf) - offsetof(Leaf, wdl));
}

void Walker::prefetch_path() const {
  constexpr size_t kUsualNode = sizeof(Node) + 32 * sizeof(Edge);
  for (const PathStep& step : path_) prefetch(step.node, kUsualNode);
  prefetch(&line_[top_line_length_ - 1], 3 * sizeof(Position));
}

}  // namespace shahmat
