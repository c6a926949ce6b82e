#include "nn/batching/queue_evaluator.h"

#include <algorithm>
#include <list>

namespace shahmat {
namespace {

class QueueEvaluator final : public Evaluator {
 public:
  QueueEvaluator(BatchQueues queues, size_t batch_size)
      : queues_(std::move(queues)), batch_size_(batch_size) {}

  // The lanes still hold pointers to what is uncollected.
  ~QueueEvaluator() override {
    for (const Submission& submission : submissions_) submission.queue->wait(submission.ticket);
  }

  size_t batch_size() const override { return batch_size_; }
  size_t batches_in_flight() const override { return queues_[0]->lanes() + 1; }
  SearchAdvice advice() const override { return queues_[0]->advice().but_slow(); }
  bool is_asynchronous() const override { return true; }
  size_t history_length() const override { return queues_[0]->encoder().history_length; }
  int clock_step() const override { return queues_[0]->encoder().clock_step; }
  double seconds_waited() const override { return waited_; }

  void submit(std::span<Leaf* const> leaves) override {
    if (spare_.empty()) spare_.emplace_back();
    submissions_.splice(submissions_.end(), spare_, spare_.begin());
    Submission& submission = submissions_.back();
    submission.queue = std::ranges::min_element(queues_, {}, &BatchQueue::load)->get();
    waited_ += submission.queue->submit(leaves, submission.ticket);
  }

  void collect() override {
    BatchQueue& queue = *submissions_.front().queue;
    waited_ += queue.collect(submissions_.front().ticket);
    spare_.splice(spare_.begin(), submissions_, submissions_.begin());
    queue.check();
  }

 private:
  struct Submission {
    BatchQueue* queue = nullptr;
    BatchQueue::Ticket ticket;
  };

  BatchQueues queues_;
  size_t batch_size_;
  double waited_ = 0;
  std::list<Submission> submissions_, spare_;
};

}  // namespace

EvaluatorFactory queue_evaluators(BatchQueues queues, size_t threads) {
  size_t rows = 0;
  for (const auto& queue : queues) rows += queue->batch_size();
  return [queues = std::move(queues), share = (rows + threads - 1) / threads] {
    return std::make_unique<QueueEvaluator>(queues, share);
  };
}

}  // namespace shahmat
