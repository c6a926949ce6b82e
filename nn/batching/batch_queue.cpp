#include "nn/batching/batch_queue.h"

#include <algorithm>
#include <utility>

#include "base/prefetch.h"

namespace shahmat {

namespace {

// A batch's games do not fit the cache.
void prefetch_next(std::span<Leaf* const> leaves, size_t history_length) {
  if (leaves.size() < 2) return;
  const History history = leaves[0]->history;
  const History read = history.last(std::min(history.size(), history_length));
  prefetch(read.data(), read.size_bytes());
  prefetch(leaves[1], 64);
  prefetch(leaves[1]->priors.data() - 2, 1);
}

}  // namespace

double DeviceTotals::fill() const {
  return static_cast<double>(evaluations) /
         static_cast<double>(std::max<uint64_t>(batches * batch_size, 1));
}

BatchQueue::BatchQueue(std::vector<std::unique_ptr<Lane>> lanes, SearchAdvice advice)
    : advice_(advice), batch_size_(lanes.at(0)->buffers().rows()) {
  for (std::unique_ptr<Lane>& lane : lanes) {
    Slot& slot = slots_.emplace_back();
    slot.buffers = lane->buffers();
    slot.lane = std::move(lane);
    slot.rows.resize(batch_size_);
  }
  for (size_t index = 0; index < slots_.size(); ++index)
    threads_.emplace_back([this, index] { serve(index); });
}

BatchQueue::~BatchQueue() {
  stopping_ = true;
  for_lanes_.raise();
}

std::pair<BatchQueue::Filling, BatchQueue::Filling> BatchQueue::reserve(
    std::span<Leaf* const> leaves, double& waited) {
  Filling before;
  Filling after;
  do {
    waited += for_searches_.wait_until([&] {
      before = filling_;
      return before.state == Filling::Open;
    });
    after = before;
    for (const Leaf* leaf : leaves) {
      after.moves += leaf->moves.size();
      if (++after.rows == batch_size_ || after.moves + kMaxMoves > move_capacity(batch_size_)) {
        after.state = Filling::Full;
        break;
      }
    }
  } while (!filling_.compare_exchange_weak(before, after));
  return {before, after};
}

double BatchQueue::submit(std::span<Leaf* const> leaves, Unfinished& unfinished) {
  unfinished = leaves.size();
  load_ += leaves.size();
  double waited = 0;
  while (!leaves.empty()) {
    const auto [before, after] = reserve(leaves, waited);
    Slot& slot = slots_[before.slot];
    // The next lane can open while this one is written.
    if (after.state == Filling::Full) for_lanes_.raise();
    uint32_t next_move = before.moves;
    for (size_t row = before.rows; row < after.rows; ++row) {
      Leaf* leaf = leaves[row - before.rows];
      prefetch_next(leaves.subspan(row - before.rows + 1), slot.buffers.encoder->history_length);
      slot.rows[row] = {leaf, &unfinished};
      next_move = slot.buffers.write(row, next_move, *leaf);
    }
    slot.written += after.rows - before.rows;
    for_lanes_.raise();
    leaves = leaves.subspan(after.rows - before.rows);
  }
  return waited;
}

double BatchQueue::wait(const Unfinished& unfinished) {
  return for_searches_.wait_until([&] { return unfinished == 0; });
}

void BatchQueue::check() const {
  if (failed_) std::rethrow_exception(failure_);
}

// A batch leaves when it is full, or sooner if the device would otherwise stand idle.
BatchQueue::Filling BatchQueue::fill(uint8_t index) {
  const std::scoped_lock turn(turn_to_fill_);
  slots_[index].written = 0;
  filling_ = {.slot = index, .state = Filling::Open};
  for_searches_.raise();
  for_lanes_.wait_until([&] {
    const Filling now = filling_;
    return stopping_ || now.state == Filling::Full || (now.rows > 0 && in_flight_ == 0);
  });
  ++in_flight_;
  return filling_.exchange({});
}

void BatchQueue::launch(Slot& slot, Filling filled) {
  for_lanes_.wait_until([&] { return slot.written == filled.rows; });
  slot.buffers.move_starts[filled.rows] = filled.moves;
  try {
    if (!failed_) retried_ += slot.lane->run(filled.rows);
  } catch (...) {
    std::call_once(first_failure_, [&] { failure_ = std::current_exception(); });
    failed_ = true;
  }
  --in_flight_;
  for_lanes_.raise();
}

void BatchQueue::deliver(const Slot& slot, size_t rows) {
  evaluations_ += rows;
  ++batches_;
  load_ -= rows;
  size_t first_unreported = 0;
  for (size_t row = 0; row < rows; ++row) {
    const auto [leaf, unfinished] = slot.rows[row];
    slot.buffers.read(row, *leaf);
    if (row + 1 == rows || slot.rows[row + 1].unfinished != unfinished)
      *unfinished -= row + 1 - std::exchange(first_unreported, row + 1);
  }
  for_searches_.raise();
}

void BatchQueue::serve(uint8_t index) {
  for (Filling filled = fill(index); filled.rows > 0; filled = fill(index)) {
    launch(slots_[index], filled);
    deliver(slots_[index], filled.rows);
  }
}

}  // namespace shahmat
