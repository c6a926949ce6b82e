#include "engine/play/shared_tree.h"

#include <cmath>
#include <cstring>

#include "engine/board/movegen.h"
#include "engine/play/stale_draws.h"

namespace shahmat {
namespace {

// An excursion adds about an eighth to its node's visits, so the search is nearly the one
// that single visits would give.
constexpr uint32_t kLargestClaim = 1024;
constexpr uint32_t kVisitsPerGrant = 8;
// A small tree is shared finely, and among few.
constexpr uint32_t kRootVisitsPerClaimed = 16;
constexpr uint32_t kRootVisitsPerPending = 4;
constexpr uint32_t kMostPending = 30000;
constexpr size_t kSpareDescents = 32;

// Leaves that are chosen blind cost strength by their share of the tree, and each further one gains
// less speed than the last. The two balance at about twice the root of the tree's size.
size_t useful_walkers(uint32_t visits) { return 1 + static_cast<size_t>(2 * std::sqrt(visits)); }

// The lock is held for about a microsecond, far less than it takes to sleep and wake.
std::unique_lock<std::mutex> lock_eagerly(std::mutex& mutex) {
  for (int tries = 0; tries < 400; ++tries) {
    if (mutex.try_lock()) return {mutex, std::adopt_lock};
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }
  return std::unique_lock(mutex);
}

bool is_same_stage(const Position& a, const Position& b) {
  return a.key() == b.key() && a.halfmove_clock() == b.halfmove_clock();
}

}  // namespace

Leaf* Excursion::advance(Tree& tree) {
  if (granted_ == 0) return nullptr;
  if (entered_ <= path_.size()) {
    for (; entered_ < path_.size(); ++entered_) walker_.enter(path_[entered_].move);
    ++entered_;
    walker_.begin(tree, top_.node);
    if (top_.node.visits == 0) return &walker_.top_leaf();
  }
  while (walker_.tally().visits < granted_ && top_.node.proof == Proof::None &&
         !walker_.found_tree_full()) {
    if (Leaf* leaf = walker_.simulate(tree)) return leaf;
  }
  return nullptr;
}

SharedTree::SharedTree(size_t bytes, const SearchOptions& options, size_t walkers)
    : tree_(bytes), options_(options), walkers_(walkers), planter_(options), recycler_(options) {}

Leaf* SharedTree::begin(History history, std::span<const Move> only) {
  totals_ = {};
  lines_ = {};
  finished_ = false;
  recycler_.reset();
  ++root_version_;
  const bool kept = follow_game(history, only);
  history_.assign(history.begin(), history.end());
  if (kept) {
    // Cheap now, and it keeps a game's memory near what one move needs.
    if (tree_.root().visits < nodes_since_recycling_ / 8) full_ = true;
    return nullptr;
  }
  totals_.nodes = 1;
  nodes_since_recycling_ = 0;
  ++space_version_;
  full_ = false;
  return &planter_.plant(tree_, history, only);
}

// Repetitions in the tree were judged by the whole game, so the whole game must be the same.
bool SharedTree::follow_game(History history, std::span<const Move> only) {
  if (history_.empty() || history.size() < history_.size() ||
      !std::ranges::equal(history_, history.first(history_.size()), is_same_stage)) {
    return false;
  }
  for (size_t ply = history_.size(); ply < history.size(); ++ply) {
    const std::span<Link> links = tree_.links(tree_.root());
    const auto played = std::ranges::find_if(links, [&](const Link& link) {
      return is_same_stage(history[ply - 1].after(tree_[link.child].edge.move()), history[ply]);
    });
    if (played == links.end()) return false;
    tree_.set_root(played->child);
  }
  const Node& root = tree_.root();
  if (root.proof != Proof::None && root.child_count == 0) return false;
  const MoveList legal = legal_moves(history.back());
  const auto is_wanted = [&](Move move) { return only.empty() || std::ranges::count(only, move); };
  return std::ranges::count_if(legal, is_wanted) == root.edge_count &&
         std::ranges::all_of(root.edges(), is_wanted, &Edge::move) &&
         (history.size() == history_.size() || remove_stale_draws(tree_, history));
}

void SharedTree::recycle(const std::function<bool()>& interrupted) {
  const std::scoped_lock lock(mutex_);
  if (claims_ > 0) return;
  // The gaps that the last call left were too small to be of use.
  if (nodes_since_recycling_ == 0) recycler_.prune_harder();
  if (!recycler_.recycle(tree_, interrupted)) return;
  nodes_since_recycling_ = 0;
  ++space_version_;
  full_ = false;
}

void SharedTree::exchange(std::span<Excursion* const> excursions, bool more) {
  const auto lock = lock_eagerly(mutex_);
  for (Excursion* excursion : excursions) {
    if (excursion->granted_ > 0) release(*excursion);
  }
  if (tree_.root().visits > Recycler::kMostVisits) full_ = true;
  // These are written only when they change, since every thread reads them often.
  const size_t useful = std::min(walkers_, useful_walkers(tree_.root().visits));
  if (useful != useful_walkers_) useful_walkers_ = useful;
  if (more) claim(excursions);
  const bool finished = is_settled() || totals_.nodes >= allowed_;
  if (finished != is_finished()) finished_ = finished;
}

// A descent that ends at a claimed node is a collision. Its visits stay pending while the other
// excursions choose, and double with each collision in a row, until PUCT turns off elsewhere.
void SharedTree::claim(std::span<Excursion* const> excursions) {
  const Node& root = tree_.root();
  const auto largest_claim = static_cast<uint32_t>(
      std::min<size_t>(kLargestClaim, root.visits / (kRootVisitsPerClaimed * useful_walkers_)));
  const uint32_t most_pending = std::min(kMostPending, root.visits / kRootVisitsPerPending);
  uint32_t imagined = 0;
  uint32_t detour = 1;
  size_t descents = 4 * excursions.size() + kSpareDescents;
  for (auto next = excursions.begin(); next != excursions.end() && descents > 0; --descents) {
    if (is_full() || is_settled() || root.pending > most_pending ||
        totals_.nodes + root.pending - imagined >= allowed_) {
      break;
    }
    Excursion& excursion = **next;
    Path& path = excursion.path_;
    refresh(excursion);
    if (!descend(path, largest_claim) && !expand(excursion)) break;
    Node& end = *path.back().node;
    if (end.proof != Proof::None) {
      ++end.visits;
      hand_up(path, {1, end.value, end.draw, 1}, 0, static_cast<uint32_t>(path.size() - 1));
    } else if (end.claimed) {
      detour = std::min(std::max<uint32_t>(detour, end.pending), kMostPending);
      add_pending(path, static_cast<int>(detour));
      detours_.insert(detours_.end(), path.begin(), path.end());
      collisions_.emplace_back(path.size(), detour);
      imagined += detour;
      detour *= 2;
    } else {
      const uint64_t left = allowed_ - (totals_.nodes + root.pending - imagined);
      excursion.granted_ = std::min<uint64_t>(1 + end.visits / kVisitsPerGrant, left);
      grant(excursion);
      detour = 1;
      ++next;
    }
  }
  std::span<const PathStep> rest = detours_;
  for (const auto& [length, visits] : collisions_) {
    add_pending(rest.first(length), -visits);
    rest = rest.subspan(length);
  }
  detours_.clear();
  collisions_.clear();
}

void SharedTree::refresh(Excursion& excursion) const {
  if (std::exchange(excursion.root_version_, root_version_) != root_version_)
    excursion.walker_.set_root(history_);
  if (std::exchange(excursion.space_version_, space_version_) != space_version_)
    excursion.walker_.forget_space();
  excursion.walker_.return_to_root();
  excursion.entered_ = 1;
}

// To a node that is proven, claimed, or fit to be claimed. Returns false if PUCT chose an
// unvisited edge of the path's last node instead.
bool SharedTree::descend(Path& path, uint32_t largest_claim) const {
  path.assign(1, {&tree_.root()});
  for (;;) {
    Node& parent = *path.back().node;
    const bool among_lines = lines_.count > 1 && path.size() == 1;
    const Link* link = among_lines ? lines_.select(tree_) : select_child(tree_, parent, options_);
    if (link == nullptr) return false;
    Node& node = tree_[link->child];
    path.push_back(
        {&node, static_cast<uint32_t>(link - tree_.links(parent).data()), node.edge.move()});
    if (node.proof != Proof::None || node.claimed) return true;
    if (node.visits <= largest_claim && node.pending == 0) return true;
  }
}

bool SharedTree::expand(Excursion& excursion) {
  Path& path = excursion.path_;
  Node& parent = *path.back().node;
  for (size_t depth = 1; depth < path.size(); ++depth) excursion.walker_.enter(path[depth].move);
  const Link* link = excursion.walker_.expand(tree_, parent);
  totals_.tablebase_hits += excursion.walker_.take_tablebase_hits();
  if (link == nullptr) {
    full_ = true;
    return false;
  }
  Node& child = tree_[link->child];
  // Until its evaluation arrives, it is worth what its parent is.
  if (child.proof == Proof::None) child.value = -parent.value;
  path.push_back({&child, parent.child_count - 1U, child.edge.move()});
  excursion.entered_ = path.size();
  mark_cycles(excursion);
  return true;
}

void SharedTree::mark_cycles(Excursion& excursion) {
  const Path& path = excursion.path_;
  for (size_t depth = excursion.walker_.take_highest_cycle(); depth < path.size(); ++depth)
    path[depth].node->on_cycle = true;
}

void SharedTree::grant(Excursion& excursion) {
  Node& top = *excursion.path_.back().node;
  std::memcpy(static_cast<void*>(&excursion.top_), &top, top.bytes());
  top.claimed = true;
  add_pending(excursion.path_, static_cast<int>(excursion.granted_));
  ++claims_;
}

void SharedTree::release(Excursion& excursion) {
  Node& top = *excursion.path_.back().node;
  // A review of its parent may have changed its prior.
  excursion.top_.node.edge = top.edge;
  std::memcpy(static_cast<void*>(&top), &excursion.top_, top.bytes());
  const Results& tally = excursion.walker_.tally();
  mark_cycles(excursion);
  // The copy has had none of the visits that were pending.
  top.pending = static_cast<uint16_t>(excursion.granted_);
  hand_up(excursion.path_, tally, std::exchange(excursion.granted_, 0),
          excursion.walker_.take_deepest());
  for (size_t depth = 0; depth + 1 < excursion.path_.size() && tally.visits > 0; ++depth)
    excursion.walker_.review(*excursion.path_[depth].node, depth);
  totals_.tablebase_hits += excursion.walker_.take_tablebase_hits();
  if (excursion.walker_.found_tree_full()) full_ = true;
  --claims_;
}

void SharedTree::add_pending(std::span<const PathStep> path, int visits) const {
  for (size_t depth = 0; depth < path.size(); ++depth) {
    Node& node = *path[depth].node;
    node.pending = static_cast<uint16_t>(node.pending + visits);
    if (depth > 0) show_in(tree_.links(*path[depth - 1].node)[path[depth].index], node, options_);
  }
}

// The path's last node already has the results.
void SharedTree::hand_up(const Path& path, const Results& results, uint32_t pending,
                         uint32_t deepest) {
  back_up(tree_, path, results, true, options_, [&](Node& node, size_t /*depth*/) {
    node.pending = static_cast<uint16_t>(node.pending - pending);
  });
  totals_.nodes += results.visits;
  nodes_since_recycling_ += results.visits;
  totals_.deepest = std::max(totals_.deepest, deepest);
}

}  // namespace shahmat
