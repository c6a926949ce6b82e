#include "nn/models/torch_evaluator.h"

#include <ATen/ATen.h>

#include <deque>

#include "nn/models/model.h"
#include "nn/torch/transfers.h"

namespace shahmat {
namespace {

class TorchEvaluator final : public Evaluator {
 public:
  TorchEvaluator(std::shared_ptr<const Model> model, size_t batch_size)
      : model_(std::move(model)), batch_size_(batch_size), inputs_(*model_->shape().encoder) {}

  SearchAdvice advice() const override { return model_->shape().family->advice.but_slow(); }
  bool is_asynchronous() const override { return !model_->device().is_cpu(); }
  size_t batch_size() const override { return batch_size_; }
  size_t history_length() const override { return inputs_.encoder->history_length; }
  int clock_step() const override { return inputs_.encoder->clock_step; }

  void submit(std::span<Leaf* const> leaves) override {
    use_torch_threads(1);  // each search thread has one core
    inputs_.clear();
    for (const Leaf* leaf : leaves) inputs_.add(leaf->history, leaf->moves);
    const c10::InferenceMode inference;
    const Heads heads = model_->forward(inputs_, Pass::Evaluate);
    const at::Tensor plies = (heads.at(kMovesLeftHead).relu() * kPliesPerUnit).unsqueeze(1);
    in_flight_.push_back(
        {leaves,
         at::cat({heads.at(kWdlHead).softmax(1), plies, heads.at(kPolicyHead).softmax(1)}, 1)});
  }

  void collect() override {
    const Batch batch = std::move(in_flight_.front());
    in_flight_.pop_front();
    const at::Tensor results = batch.results.cpu();
    const auto* row = results.const_data_ptr<float>();
    for (Leaf* leaf : batch.leaves) {
      leaf->wdl = {row[0], row[1], row[2]};
      leaf->moves_left = row[3];
      std::copy_n(row + 4, leaf->moves.size(), leaf->priors.begin());
      row += results.size(1);
    }
  }

 private:
  struct Batch {
    std::span<Leaf* const> leaves;
    at::Tensor results;  // a row a leaf: win, draw, loss, moves left, priors
  };

  std::shared_ptr<const Model> model_;
  size_t batch_size_;
  InputBatch inputs_;
  std::deque<Batch> in_flight_;
};

}  // namespace

EvaluatorFactory torch_evaluators(const Network& network, Device device, size_t batch_size,
                                  Precision precision) {
  const auto model =
      std::make_shared<const Model>(network, device, Operators::Stock, scalar_type(precision));
  return [=] { return std::make_unique<TorchEvaluator>(model, batch_size); };
}

}  // namespace shahmat
