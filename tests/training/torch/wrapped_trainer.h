#pragma once

#include "training/step/torch_trainer.h"

namespace shahmat {

// Passes everything on to a trainer on the CPU, so that a test can make one part faulty or slow.
class WrappedTrainer : public Trainer {
 public:
  WrappedTrainer(const TrainerState& state, const TrainerOptions& options)
      : inner_(make_trainer(state, options, {})) {}

  const Encoder& encoder() const override { return inner_->encoder(); }
  void rehearse(const TrainingBatch& batch) override { inner_->rehearse(batch); }
  void capture(const TrainingBatch& example) override { inner_->capture(example); }
  void drop_graph() override { inner_->drop_graph(); }
  void restore(const TrainerState& state) override { inner_->restore(state); }
  void begin_step(std::span<const TrainingBatch> parts, double rate, size_t whole) override {
    inner_->begin_step(parts, rate, whole);
  }
  std::vector<std::optional<Losses>> finish_steps() override { return inner_->finish_steps(); }
  size_t unfinished_steps() const override { return inner_->unfinished_steps(); }
  Losses validate(const TrainingBatch& batch) const override { return inner_->validate(batch); }
  int align() override { return inner_->align(); }
  std::function<Network()> averaged_snapshot() const override {
    return inner_->averaged_snapshot();
  }
  std::function<TrainerState()> state_snapshot() const override { return inner_->state_snapshot(); }

 private:
  std::unique_ptr<Trainer> inner_;
};

}  // namespace shahmat
