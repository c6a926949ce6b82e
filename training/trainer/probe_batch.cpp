#include "training/trainer/probe_batch.h"

#include "nn/probe/probe.h"

namespace shahmat {

TrainingBatch probe_batch(const Encoder& encoder, size_t positions, uint64_t seed) {
  const ProbePositions games(std::min<size_t>(positions, 256));
  const std::vector<Leaf> leaves = games.leaves();
  TrainingBatch batch(encoder);
  Random random(seed);
  for (size_t i = 0; i < positions; ++i) {
    const Leaf& leaf = leaves[i % leaves.size()];
    batch.inputs.add(leaf.history, leaf.moves);
    batch.policy.resize(batch.inputs.move_starts.back());
    batch.policy[batch.inputs.move_starts[i] + random.below(leaf.moves.size())] = 1;
    batch.wdl.resize(batch.wdl.size() + 3);
    batch.wdl[3 * i + random.below(3)] = 1;
    batch.moves_left.push_back(static_cast<float>(random.below(100)));
  }
  return batch;
}

bool take_finite_step(Trainer& trainer, const TrainingBatch& batch, double learning_rate) {
  for (int tries = 0; tries < 12; ++tries) {
    if (trainer.step(batch, learning_rate)) return true;
  }
  return false;
}

}  // namespace shahmat
