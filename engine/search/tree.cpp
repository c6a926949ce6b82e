#include "engine/search/tree.h"

#include <cassert>

#include "base/huge_pages.h"

namespace shahmat {

static_assert(kMaxMoves * sizeof(Link) <= Tree::kPageBytes);

Tree::Tree(size_t bytes)
    : marks_(std::clamp(bytes, bytes_for(0), kMaxBytes) / (kPageBytes + sizeof(uint64_t))),
      storage_(static_cast<std::byte*>(::operator new(capacity(), std::align_val_t{kLineBytes}))) {
  // Not from the start, so that a tree that stays small takes little memory.
  constexpr size_t kSmallBytes = 1 << 20;
  if (capacity() > kSmallBytes)
    prefer_huge_pages(std::span(storage_.get(), capacity()).subspan(kSmallBytes));
}

size_t Tree::bytes_used() const {
  const size_t taken = std::min(next_page_.load(std::memory_order_relaxed), marks_.size());
  size_t lines = 0;
  for (size_t page = taken; page < marked_pages_; ++page) lines += std::popcount(marks_[page]);
  return taken * kPageBytes + lines * kLineBytes;
}

Node& Tree::add_root(Space& space, size_t edge_count) {
  root_ = allocate(space, sizeof(Node) + edge_count * sizeof(Edge));
  assert(root_ != kNowhere);
  return *new (at<Node>(root_)) Node{.edge_count = static_cast<uint8_t>(edge_count)};
}

Link* Tree::find_link(const Node& node, Move move) const {
  const auto visited = node.edges().first(node.child_count);
  const size_t index = std::ranges::find(visited, move, &Edge::move) - visited.begin();
  return index < visited.size() ? &links(node)[index] : nullptr;
}

// The next run of unmarked lines that is long enough: in the space's page, or in a new one.
bool Tree::find_gap(Space& space, size_t bytes) {
  for (size_t from = space.end;;) {
    if (from % kPageBytes == 0) {
      const size_t page = next_page_.fetch_add(1, std::memory_order_relaxed);
      if (page >= marks_.size()) {
        space = {};
        return false;
      }
      from = page * kPageBytes;
    }
    const int line = static_cast<int>(from % kPageBytes / kLineBytes);
    const uint64_t ahead = marks_[from / kPageBytes] >> line;
    const int in_use = std::countr_one(ahead);
    const int unused =
        in_use + line == 64 ? 0 : std::min(std::countr_zero(ahead >> in_use), 64 - line - in_use);
    space.next = from + in_use * kLineBytes;
    from = space.end = space.next + unused * kLineBytes;
    if (space.next + bytes <= space.end) return true;
  }
}

void Tree::unmark() {
  std::fill_n(marks_.begin(), marked_pages_, 0);
  marked_pages_ = marked_lines_ = 0;
  next_page_.store(0, std::memory_order_relaxed);
}

void Tree::mark(const Node& node) {
  mark_bytes(reinterpret_cast<const std::byte*>(&node) - storage_.get(), node.bytes());
  if (node.child_count > 0)
    mark_bytes(node.links * kUnit, std::bit_ceil<size_t>(node.child_count) * sizeof(Link));
}

// Nothing straddles two pages.
void Tree::mark_bytes(size_t first, size_t count) {
  const size_t page = first / kPageBytes;
  const size_t first_line = first % kPageBytes / kLineBytes;
  const size_t last_line = (first + count - 1) % kPageBytes / kLineBytes;
  const uint64_t lines = (UINT64_MAX << first_line) & (UINT64_MAX >> (63 - last_line));
  marked_lines_ += std::popcount(lines & ~marks_[page]);
  marks_[page] |= lines;
  marked_pages_ = std::max(marked_pages_, page + 1);
}

}  // namespace shahmat
