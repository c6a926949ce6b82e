#pragma once

#include <functional>
#include <vector>

#include "engine/search/evaluation_cache.h"

namespace shahmat {

// What a search waits for. The leaves stay in place until it is resumed.
struct LeafRequest {
  std::span<Leaf* const> leaves{};
  EvaluationCache* cache = nullptr;  // that may answer them, and is to keep their outputs
  size_t evaluator = 0;              // the scheduler's first or second
};

// Work that stops whenever it needs a network: a game, or some of the walkers of one search.
class SearchJob {
 public:
  virtual ~SearchJob() = default;

  // Goes on with the outputs that it last asked for. It asks for none if it has nothing to do now.
  virtual LeafRequest resume() = 0;
  // Where jobs outgrow the CPU's cache. The first is called two jobs before resume(), and the
  // second one job before.
  virtual void prefetch_self() const {}
  virtual void prefetch_data() const {}
};

// Runs any number of jobs on one thread. The leaves of a group of jobs make one batch for each
// evaluator; while one group is resumed, the batches of the others are in flight.
class Scheduler {
 public:
  // Waits for what is in flight, which no cache will then keep. There is a second evaluator for the
  // other side of a match; one that no job asks for may be null.
  void use(std::unique_ptr<Evaluator> first, std::unique_ptr<Evaluator> second = nullptr);
  Evaluator& evaluator() const { return *evaluators_[0]; }
  bool is_asynchronous() const { return asynchronous_; }
  size_t groups_wanted() const { return groups_wanted_; }

  // The job and its caches must outlive the scheduler.
  void add(SearchJob& job, size_t group);
  // Adds jobs until it has so many, spread over the groups, if they have a device to wait for. A
  // search on the CPU fills its own batches, and more jobs would only crowd the CPU's cache.
  void grow_to(size_t jobs, const std::function<SearchJob&()>& make);
  // Takes back the next group's batches, resumes its jobs, and sends what they ask for. Returns the
  // number of evaluations that came back.
  size_t turn();
  // Whether every job asked for nothing when it last had its turn.
  bool is_idle() const { return idle_turns_ >= groups_.size(); }

 private:
  struct Seat {
    SearchJob* job;
    std::span<Leaf* const> leaves{};
    EvaluationCache* cache = nullptr;  // if it lacked any of them
    EvaluationCache::Key key = 0;      // of one of those, to prefetch
  };
  struct Group {
    std::vector<Seat> seats;
    std::array<std::vector<Leaf*>, 2> batches;  // by evaluator
    size_t evaluations = 0;                     // since its last turn
  };

  void receive(Group& group);
  bool must_wait(Seat& seat, const LeafRequest& request, Group& group);

  std::vector<Group> groups_;
  size_t next_group_ = 0, idle_turns_ = 0, groups_wanted_ = 1;
  bool asynchronous_ = false;
  std::array<std::unique_ptr<Evaluator>, 2> evaluators_;  // go first: they point to the batches
};

}  // namespace shahmat
