// TRIAL: each network's losses on the same positions.
#include <cstdio>

#include "nn/sources/open_network.h"
#include "records/file/shard.h"
#include "training/step/trainer.h"
#include "training/window/replay_window.h"
using namespace shahmat;
int main(int argc, char** argv) {
  use_torch_threads(1);
  ReplayWindow window({.held_out_share = 0});
  for (const auto& shard : find_shards(argv[1])) window.add(shard, read_shard(shard));
  for (int i = 2; i < argc; ++i) {
    const Network network = open_network(argv[i], [](const std::string&) {});
    const auto trainer = make_trainer(TrainerState::starting_from(network), {}, Device{});
    Random random(1);
    std::vector<Losses> all;
    TrainingBatch batch(*network.shape.encoder);
    for (int b = 0; b < 256; ++b) {
      window.sample(Training, 128, false, random, batch);
      all.push_back(trainer->validate(batch));
    }
    const Losses mean = mean_of(all);
    std::printf("%-22s steps %6lu policy %.4f value %.5f accuracy %.4f\n", argv[i], network.steps,
                mean.policy, mean.value, mean.move_accuracy);
  }
}
