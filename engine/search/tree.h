#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <utility>
#include <vector>

#include "engine/search/node.h"

namespace shahmat {

// Nodes, their edges and their links in one block of memory, of which the pages that are never
// reached cost nothing. Nothing moves: recycling marks the lines that are still in use, and new
// nodes then fill the gaps between them.
class Tree {
 public:
  static constexpr size_t kLineBytes = 64;
  static constexpr size_t kPageBytes = 64 * kLineBytes;
  static constexpr size_t kMaxBytes = size_t{16000} << 20;  // what a NodeId can address

  // Free memory that one walker may fill without asking. Emptied by unmark().
  struct Space {
    size_t next = 0, end = 0;
  };

  explicit Tree(size_t bytes);
  // Enough for so many nodes, whatever their positions.
  static size_t bytes_for(size_t nodes) { return (nodes + 4) * kPageBytes; }

  size_t capacity() const { return marks_.size() * kPageBytes; }
  size_t bytes_used() const;

  // A node with no parent, which becomes the root. Only just after unmark().
  Node& add_root(Space& space, size_t edge_count);
  // Makes a child of the parent's first unvisited edge. Null, with nothing changed, if the tree
  // is full. Threads may add below different nodes at once.
  Link* add_child(Space& space, Node& parent, size_t edge_count);

  Node& root() const { return (*this)[root_]; }
  void set_root(NodeId id) { root_ = id; }
  Node& operator[](NodeId id) const { return *at<Node>(id); }
  std::span<Link> links(const Node& node) const { return {at<Link>(node.links), node.child_count}; }
  // Null if the move has not been visited.
  Link* find_link(const Node& node, Move move) const;

  // Frees everything. Nothing may be added until every node that is to stay has been marked.
  void unmark();
  void mark(const Node& node);
  size_t bytes_marked() const { return marked_lines_ * kLineBytes; }

 private:
  static constexpr size_t kUnit = alignof(Node);
  static constexpr uint32_t kNowhere = UINT32_MAX;

  struct Release {
    void operator()(std::byte* bytes) const {
      ::operator delete(bytes, std::align_val_t{kLineBytes});
    }
  };

  template <typename T>
  T* at(uint32_t place) const {
    return reinterpret_cast<T*>(storage_.get() + place * kUnit);
  }
  uint32_t allocate(Space& space, size_t bytes) {
    if (space.next + bytes > space.end && !find_gap(space, bytes)) return kNowhere;
    return static_cast<uint32_t>(std::exchange(space.next, space.next + bytes) / kUnit);
  }
  bool find_gap(Space& space, size_t bytes);
  void mark_bytes(size_t first, size_t count);

  std::vector<uint64_t> marks_;  // a word for each page, a bit for each line
  std::unique_ptr<std::byte, Release> storage_;
  NodeId root_ = 0;
  size_t marked_lines_ = 0;
  size_t marked_pages_ = 0;  // none beyond these has a mark
  alignas(kLineBytes) std::atomic<size_t> next_page_ = 0;
};

inline Link* Tree::add_child(Space& space, Node& parent, size_t edge_count) {
  const size_t count = parent.child_count;
  const NodeId id = allocate(space, sizeof(Node) + edge_count * sizeof(Edge));
  if (id == kNowhere) return nullptr;
  // The links move to a block twice as large whenever they fill theirs.
  if (count == 0 || std::has_single_bit(count)) {
    const uint32_t larger = allocate(space, std::max<size_t>(1, 2 * count) * sizeof(Link));
    if (larger == kNowhere) return nullptr;
    std::ranges::copy(links(parent), at<Link>(larger));
    parent.links = larger;
  }
  const Edge edge = parent.edges()[count];
  new (at<Node>(id)) Node{.edge = edge, .edge_count = static_cast<uint8_t>(edge_count)};
  parent.visited_prior += edge.prior();
  parent.next_edge_is_best = false;
  return &(at<Link>(parent.links)[parent.child_count++] = {0, 0, 0, id});
}

}  // namespace shahmat
