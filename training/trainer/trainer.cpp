#include "training/trainer/trainer.h"

namespace shahmat {

Losses mean_of(std::span<const Losses> all) {
  Losses mean;
  for (const auto field : {&Losses::policy, &Losses::value, &Losses::moves_left,
                           &Losses::value_spread, &Losses::gradient_norm, &Losses::move_accuracy}) {
    for (const Losses& losses : all) mean.*field += losses.*field / static_cast<double>(all.size());
  }
  for (const Losses& losses : all) {
    for (const auto& [name, value] : losses.others)
      mean.others[name] += value / static_cast<double>(all.size());
  }
  return mean;
}

TrainerState TrainerState::starting_from(const Network& network) {
  TensorValues zeros;
  for (const auto& tensor : network.tensors) zeros.emplace_back(tensor.size());
  return {network.shape, network.tensors, network.tensors, zeros, zeros, 0};
}

std::optional<Losses> Trainer::step(const TrainingBatch& batch, double learning_rate) {
  begin_step({&batch, 1}, learning_rate);
  return finish_steps().back();
}

}  // namespace shahmat
