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

BatchQueue::BatchQueue(std::vector<std::unique_ptr<Lane>> lanes, SearchAdvice advice,
                       Waiting waiting)
    : advice_(advice),
      batch_size_(lanes.at(0)->buffers().rows()),
      for_lanes_(waiting),
      for_searches_(waiting) {
  for (std::unique_ptr<Lane>& lane : lanes) {
    Slot& slot = slots_.emplace_back();
    slot.buffers = lane->buffers();
    slot.lane = std::move(lane);
    slot.shares.resize(batch_size_);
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

double BatchQueue::submit(std::span<Leaf* const> leaves, Ticket& ticket) {
  size_t moves = 0;
  for (const Leaf* leaf : leaves) moves += leaf->moves.size();
  ticket.leaves.assign(leaves.begin(), leaves.end());
  ticket.values.resize(kValuesPerPosition * leaves.size());
  ticket.priors.resize(moves);
  ticket.unfinished = leaves.size();
  load_ += leaves.size();

  double waited = 0;
  for (size_t leaf = 0, move = 0; leaf < leaves.size();) {
    const auto [before, after] = reserve(leaves.subspan(leaf), waited);
    Slot& slot = slots_[before.slot];
    // The next lane can open while this one is written.
    if (after.state == Filling::Full) for_lanes_.raise();
    const size_t rows = after.rows - before.rows;
    slot.shares[before.rows] = {&ticket, rows, leaf, move};
    uint32_t next_move = before.moves;
    for (size_t row = before.rows; row < after.rows; ++row, ++leaf) {
      prefetch_next(leaves.subspan(leaf + 1), slot.buffers.encoder->history_length);
      next_move = slot.buffers.write(row, next_move, *leaves[leaf]);
    }
    move += after.moves - before.moves;
    slot.written += rows;
    slot.for_writing.raise();
    // Waking a lane's thread takes a core from the search, so only if its batch may leave.
    if (has_room()) for_lanes_.raise();
  }
  return waited;
}

double BatchQueue::wait(const Ticket& ticket) {
  return for_searches_.wait_until([&] { return ticket.unfinished == 0; });
}

double BatchQueue::collect(const Ticket& ticket) {
  const double waited = wait(ticket);
  const float* values = ticket.values.data();
  const float* priors = ticket.priors.data();
  for (Leaf* leaf : ticket.leaves) {
    read_results(values, {priors, leaf->moves.size()}, *leaf);
    values += kValuesPerPosition;
    priors += leaf->moves.size();
  }
  return waited;
}

void BatchQueue::check() const {
  if (failed_) std::rethrow_exception(failure_);
}

// Small batches are of players who wait for each result, and a GPU runs two of them side by side.
bool BatchQueue::has_room() const {
  constexpr size_t kSmallBatch = 256;
  return in_flight_ < (batch_size_ <= kSmallBatch ? 2 : 1);
}

// A batch leaves when it is full, or sooner if the device has room for it.
BatchQueue::Filling BatchQueue::fill(uint8_t index) {
  const std::scoped_lock turn(turn_to_fill_);
  slots_[index].written = 0;
  filling_ = {.slot = index, .state = Filling::Open};
  for_searches_.raise();
  for_lanes_.wait_until([&] {
    const Filling now = filling_;
    return stopping_ || now.state == Filling::Full || (now.rows > 0 && has_room());
  });
  ++in_flight_;
  return filling_.exchange({});
}

void BatchQueue::launch(Slot& slot, Filling filled) {
  slot.for_writing.wait_until([&] { return slot.written == filled.rows; });
  slot.buffers.move_starts[filled.rows] = filled.moves;
  try {
    if (!failed_) retried_ += slot.lane->run(filled.rows);
  } catch (...) {
    std::call_once(first_failure_, [&] { failure_ = std::current_exception(); });
    failed_ = true;
  }
  --in_flight_;
  if (has_room()) for_lanes_.raise();
}

void BatchQueue::deliver(const Slot& slot, size_t rows) {
  evaluations_ += rows;
  ++batches_;
  load_ -= rows;
  const BatchBuffers& from = slot.buffers;
  for (size_t row = 0; row < rows; row += slot.shares[row].rows) {
    const auto [ticket, count, first_leaf, first_move] = slot.shares[row];
    std::copy_n(&from.values[kValuesPerPosition * row], kValuesPerPosition * count,
                &ticket->values[kValuesPerPosition * first_leaf]);
    std::copy_n(&from.priors[from.move_starts[row]],
                from.move_starts[row + count] - from.move_starts[row],
                ticket->priors.data() + first_move);
    ticket->unfinished -= count;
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
