#include "engine/search/scheduler.h"

#include <utility>

namespace shahmat {
namespace {

void store_outputs(std::span<Leaf* const> leaves, EvaluationCache& cache) {
  for (const Leaf* leaf : leaves) {
    if (leaf->cache_key != 0) cache.store(*leaf, leaf->cache_key);
  }
}

}  // namespace

void Scheduler::use(std::unique_ptr<Evaluator> first, std::unique_ptr<Evaluator> second) {
  for (size_t i = 0; i < groups_.size(); ++i) {
    Group& group = groups_[(next_group_ + i) % groups_.size()];
    receive(group);
    for (Seat& seat : group.seats) seat.cache = nullptr;
  }
  evaluators_ = {std::move(first), std::move(second)};
  asynchronous_ = false;
  for (const auto& each : evaluators_) {
    if (!each) continue;
    asynchronous_ = asynchronous_ || each->is_asynchronous();
    groups_wanted_ = std::max(groups_wanted_, each->batches_in_flight());
  }
}

void Scheduler::add(SearchJob& job, size_t group) {
  groups_.resize(std::max(groups_.size(), group + 1));
  groups_[group].seats.push_back({&job});
  idle_turns_ = 0;
}

void Scheduler::grow_to(size_t jobs, const std::function<SearchJob&()>& make) {
  size_t seated = 0;
  for (const Group& group : groups_) seated += group.seats.size();
  for (; asynchronous_ && seated < jobs; ++seated) add(make(), seated % groups_wanted_);
}

// Groups are sent, and so must be received, in turn.
inline void Scheduler::receive(Group& group) {
  for (size_t i = 0; i < evaluators_.size(); ++i) {
    if (group.batches[i].empty()) continue;
    evaluators_[i]->collect();
    group.evaluations += group.batches[i].size();
    group.batches[i].clear();
  }
}

// Puts the leaves into their batch, unless they can be answered at once.
inline bool Scheduler::must_wait(Seat& seat, const LeafRequest& request, Group& group) {
  const auto& [leaves, cache, index] = request;
  // It would be a waste to wait for a device between two evaluations on the CPU.
  if (asynchronous_ && !evaluators_[index]->is_asynchronous()) {
    evaluators_[index]->submit(leaves);
    evaluators_[index]->collect();
    group.evaluations += leaves.size();
    return false;
  }
  bool waits = false;
  for (Leaf* leaf : leaves) {
    if (cache != nullptr) {
      leaf->cache_key = cache->key_of(*leaf);
      if (cache->find(*leaf, leaf->cache_key)) {
        leaf->cache_key = 0;
        continue;
      }
      seat = {seat.job, leaves, cache, leaf->cache_key};
    }
    group.batches[index].push_back(leaf);
    waits = true;
  }
  return waits;
}

size_t Scheduler::turn() {
  Group& group = groups_[next_group_];
  next_group_ = &group == &groups_.back() ? 0 : next_group_ + 1;
  receive(group);
  const auto last = group.seats.begin();
  for (auto seat = group.seats.end(); seat != last;) {
    if (--seat - last >= 3) {
      __builtin_prefetch(seat[-3].job);
      if (seat[-3].cache != nullptr) seat[-3].cache->prefetch_bucket(seat[-3].key);
      seat[-2].job->prefetch_self();
      seat[-1].job->prefetch_data();
      if (seat[-1].cache != nullptr) seat[-1].cache->prefetch_entry(seat[-1].key);
    }
    // Only now, when the job is about to read them anyway.
    if (seat->cache != nullptr) store_outputs(seat->leaves, *std::exchange(seat->cache, nullptr));
    for (;;) {
      const LeafRequest request = seat->job->resume();
      if (request.leaves.empty() || must_wait(*seat, request, group)) break;
    }
  }
  ++idle_turns_;
  for (size_t i = 0; i < evaluators_.size(); ++i) {
    if (group.batches[i].empty()) continue;
    evaluators_[i]->submit(group.batches[i]);
    idle_turns_ = 0;
  }
  return std::exchange(group.evaluations, 0);
}

}  // namespace shahmat
