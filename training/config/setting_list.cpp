// Every setting of a run. configs/sparse.toml is made from this list, by `settings --defaults`.
#include "training/config/run_config.h"

namespace shahmat {
namespace {

void declare_run(RunConfig& config, Declarations& list) {
  list.section("run");
  list.add("minutes", config.budget.minutes, 0, 1e8,
           "the budget in minutes of learning; 0 for none. Also --minutes");
  list.add("positions", config.budget.positions, 0, 1e15,
           "the budget in positions learned from; 0 for none. Also --positions");
  list.add("seed", config.seed, -1, 0x1p63,
           "of the first weights and every random choice; -1 picks one. Also --seed");
  list.add("disk_gb", config.learner.disk_gb, 0, 1e9,
           "past this, the oldest games outside the window are deleted; 0 keeps all");
  list.add("checkpoint_seconds", config.learner.checkpoint_seconds, 0, 1e6,
           "the most learning that a kill can undo");
}

void declare_selfplay(RunConfig& config, Declarations& list) {
  SelfplayOptions& games = config.worker.games;
  list.section("search", "in self-play");
  list.add("root", games.root, {"gumbel", "puct"},
           "sequential halving, or Dirichlet noise and visit counts");
  list.tuned("simulations", games.simulations, 1, 100000, "for each move");
  list.tuned("exploration", games.search.exploration, 0, 100,
             "PUCT's constant, for values from -1 to 1");
  list.tuned("first_play_reduction", games.search.first_play_reduction, 0, 10,
             "FPU: how much worse than its parent an unvisited move is taken to be");
  list.tuned("value_scale", games.search.value_scale, 0.5, 1,
             "shrinks the network's values, which makes a quicker win worth more");
  list.tuned("minimax_share", games.search.minimax_share, 0, 1,
             "of a worse move's shortfall, that is not held against its position");

  list.section("gumbel");
  list.tuned("candidates", games.gumbel.candidates, 1, kMaxMoves, "root moves that are searched");
  list.tuned("visit_offset", games.gumbel.visit_offset, 0, 1000,
             "c_visit: the target moves by (this + most visits) * value_weight * value");
  list.tuned("value_weight", games.gumbel.value_weight, 0, 10,
             "c_scale, for values on a range of 1");
  list.tuned("prior_damping", games.gumbel.prior_damping, 0, 1,
             "weight of the old logits in the target; at 1, search noise piles up");
  list.tuned("full_noise_plies", games.gumbel.full_noise_plies, 0, 10000,
             "after these, the noise in the choice of move is halved");
  list.tuned("greed", games.gumbel.greed, 0, 100,
             "multiplies value_weight in the choice of move, but not in the target");

  list.section("puct");
  list.add("noise_weight", games.puct.noise_weight, 0, 1,
           "share of Dirichlet noise in the root's priors");
  list.add("noise_alpha", games.puct.noise_alpha, 0.01, 100, "its concentration");
  list.add("sampled_plies", games.puct.sampled_plies, 0, 10000,
           "these are drawn in proportion to visits; later ones are the most visited");

  list.section("selfplay");
  list.tuned("random_plies", games.random_plies, 0, 100,
             "each game opens with 0 to this many random moves, not trained on");
  list.add("chess960_share", games.chess960_share, 0, 1, "of games, from a random Chess960 array");
  list.add("start_fen", config.start_fen, "every game starts here, if given");
  list.add("start_positions", config.worker.start_positions,
           "a file of them, as EPD, FEN lines or PGN; its games are not from zero")
      .paths = Setting::Paths::One;
  list.add("start_share", games.start_share, 0, 1, "of games, that start from one of those");
  list.add("syzygy", config.worker.syzygy,
           "folders of tables, separated by colons; games that reach them are not from zero")
      .paths = Setting::Paths::ColonSeparated;
  list.add("syzygy_share", games.tablebase_share, 0, 1,
           "of games, that end there; the others teach the network those endings");
  list.tuned("max_plies", games.max_plies, 1, 10000,
             "a longer game is cut off, and labelled by its last search");
  list.add("batch", config.worker.batch, 1, 16384,
           "positions that a GPU evaluates at once; it is given four times as many games");
  list.add("pause_minutes", config.worker.pause_minutes, 0, 1e6,
           "without a learner, after which a separate worker rests; 0 for never");

  list.section("resign");
  list.add("enabled", config.worker.resignation.enabled,
           "a side resigns after three searches in a row at -threshold or below");
  list.tuned("play_out_share", config.worker.resignation.play_out_share, 0.01, 1,
             "of games, played to the end to measure wrong resignations");
  list.tuned("least_threshold", config.worker.resignation.least_threshold, 0.1, 1,
             "the threshold is the lowest from here up that keeps to max_error_rate");
  list.tuned("max_error_rate", config.worker.resignation.max_error_rate, 0, 1,
             "share of would-be resignations that may go on to draw or win");
}

void declare_learning(RunConfig& config, Declarations& list) {
  list.section("window", "the replay buffer: the newest positions, from which the learner draws");
  list.tuned("initial", config.window.initial, 1, 1e15, "its size at first");
  list.tuned("growth", config.window.growth, 0, 1,
             "it grows by this share of all positions so far");
  list.add("max", config.window.max, 1, 1e15,
           "the most that is in memory; a position takes about 75 bytes");
  list.add("revisits", config.window.revisits, 0, 100,
           "once the window is larger than that, the older shards of it that are read again with "
           "each new one");
  list.add("held_out_share", config.window.held_out_share, 0, 0.5,
           "of games, never trained on, for the validation loss");
  list.tuned("value_lambda", config.window.value_lambda, 0, 1,
             "a value target is this much of the next one, and the rest the search's value");
  list.add("teacher_share", config.window.teacher_share, 0, 1,
           "of each target, that is the output of the --teacher if there is one");

  list.section("learner");
  list.tuned("batch", config.learner.batch, 2, 1 << 17, "positions a step, over all ranks");
  list.add("accumulation", config.learner.accumulation, 1, 1 << 16,
           "parts in which a batch goes through the network, to save memory");
  list.tuned("reuse", config.learner.reuse, 0.01, 1000, "positions drawn for each new one");
  list.tuned("augment", config.learner.augment,
             "mirror and turn the board where the rules allow it");
  list.add("muon", config.trainer.muon, "for a network's hidden layers, in place of AdamW");
  list.tuned("learning_rate", config.schedule.learning_rate, 0, 1, "of the optimiser");
  list.tuned("warmup_steps", config.schedule.warmup_steps, 0, 1e15,
             "the rate rises from 0 over these");
  list.tuned("steady_steps", config.schedule.steady_steps, 0, 1e15,
             "after these it falls as one over the root of the steps; 0 for never");
  list.tuned("decay_share", config.schedule.decay_share, 0, 1,
             "it also falls in a straight line over this last part of the budget");
  list.tuned("final_rate_share", config.schedule.final_rate_share, 0, 1,
             "of itself, to which it falls");
  list.add("rewarm_share", config.schedule.rewarm_share, 0, 100,
           "after --init or a larger budget it climbs back, over this share of the positions "
           "learned from so far; 0 for at once");
  list.tuned("weight_decay", config.trainer.weight_decay, 0, 1, "of the optimiser");
  list.tuned("clip_norm", config.trainer.clip_norm, 1e-6, 1e9,
             "a longer gradient is shortened to this");
  list.tuned("value_weight", config.trainer.value_weight, 0, 1000,
             "of the win/draw/loss loss; the policy's is 1");
  list.tuned("moves_left_weight", config.trainer.moves_left_weight, 0, 1000,
             "of the moves-left loss");
  list.tuned("average_decay", config.trainer.average_decay, 0, 0.99999,
             "published weights are a moving average with this decay a step");
  list.tuned("publish_steps", config.learner.publish_steps, 1, 1e15,
             "steps between networks, or 1% of all steps if that is more");
  list.add("threads", config.learner.threads, 0, 1024,
           "for one step on the CPU; 0 takes a share of the cores");
  list.add("batch_threads", config.learner.batch_threads, -1, 64,
           "that prepare batches ahead; -1 is two for a GPU and none for the CPU");
  list.add("precision", config.trainer.precision, {"auto", "fp32", "fp16", "bf16"},
           "of a deep network's passes; auto is fp16 on a GPU");
  list.add("max_backlog_seconds", config.learner.max_backlog_seconds, 0, 1e9,
           "separate workers rest while the unread games would take longer; 0 for never");
  list.add("lost_rank_seconds", config.learner.lost_rank_seconds, 1, 1e6,
           "of silence from one rank, after which the others end");

  list.section("rating");
  list.add("time_share", config.rating.time_share, 0, 0.5,
           "of the threads' time; 0 turns rating off");
  list.add("games", config.rating.games, 2, 100000,
           "for each rating; the final network plays three times as many");
  list.add("nodes", config.rating.nodes, 1, 1000000, "for each move");
}

void declare_ladder(RunConfig& config, Declarations& list) {
  list.section("ladder", "the larger networks that may take over from the run's first");
  list.add("rungs", config.ladder.rungs,
           "auto, none, or a list such as 'sparse width=256 at=2e7, pieces layers=6 at=1e8'");
  list.add("deep", config.ladder.deep, "whether auto goes on to deep networks, if there is a GPU");
  list.add("lesson_share", config.ladder.lesson_share, 0.001, 100,
           "a successor learns from this many positions for each that the run has had");
  list.add("time_share", config.ladder.time_share, 0.01, 1,
           "of the learner's thread, that a successor gets");
  list.add("match", config.ladder.match, {"time", "nodes", "none"},
           "what is equal in the match that a successor must win");
  list.add("games", config.ladder.games, 2, 100000, "of that match, unless it is clear sooner");
  list.add("nodes", config.ladder.nodes, 1, 1000000,
           "for each move; at equal time, the faster network has more and the slower fewer");

  list.section("warm_start",
               "a sparse rung below a new run's network. It counts towards --minutes, and shrinks "
               "to half of them if need be");
  list.add("sparse_minutes", config.warm_start.sparse_minutes, 0, 1e6,
           "first a network of the sparse preset learns from zero; 0 for no warm start");
  list.add("learn_minutes", config.warm_start.learn_minutes, 0, 1e6,
           "then this run's network learns from it, and the newer half of its games");
  list.add("reuse", config.warm_start.reuse, 0.01, 1000,
           "positions that it draws for each one read");
  list.add("learning_rate", config.warm_start.learning_rate, 0, 1, "of that stage");
}

void declare_job(const std::string& role, JobOptions& job, const std::string& whose,
                 Declarations& list) {
  list.add(role + "partition", job.partition, "in place of partition");
  list.add(role + "time", job.time, "in place of time");
  list.add(role + "options", job.options, "after options");
  list.add(role + "cpus", job.cpus, 1, kMostOfAJob, whose);
  list.add(role + "memory_gb", job.memory_gb, 0, 1000000, whose);
}

void declare_cluster(RunConfig& config, Declarations& list) {
  list.section("cluster",
               "for `cluster submit`. Empty text, and a memory of 0, leave the choice to Slurm");
  list.add("workers", config.cluster.workers, 0, 100000, "jobs that play. Also --workers");
  list.add("rater", config.cluster.has_rater, "whether a job rates the networks");
  list.add("partition", config.cluster.partition, "of every job");
  list.add("account", config.cluster.account, "of every job");
  list.add("time", config.cluster.time,
           "of every job, as for sbatch --time; it then requeues itself");
  list.add("gpu_type", config.cluster.gpu_type, "such as h100");
  list.add("options", config.cluster.options, "more for sbatch, such as --qos=low --constraint=ib");
  list.add("setup", config.cluster.setup,
           "shell code that each job runs first, such as module load apptainer");
  list.add("container", config.cluster.container,
           "an Apptainer image, or its unpacked folder, to run in place of this program");
  list.add("warning_seconds", config.cluster.warning_seconds, 1, 65535,
           "before its time limit, when a job saves");
  list.add("most_failures", config.cluster.most_failures, 1, 1000000,
           "in a row, after which a job is not requeued");
  list.add("learner_nodes", config.cluster.learner_nodes, 0, kMostOfAJob,
           "0 is the fewest that Slurm accepts; with no GPUs, each node is a rank");
  declare_job("worker_", config.cluster.worker, "of each worker", list);
  list.add("worker_gpus", config.cluster.worker.gpus, 0, kMostOfAJob, "of each worker");
  declare_job("learner_", config.cluster.learner, "of each rank", list);
  list.add("learner_gpus", config.cluster.learner.gpus, -1, kMostOfAJob,
           "in all, each a rank; -1 is enough for the workers. Also --learner-gpus");
  declare_job("rater_", config.cluster.rater, "of the rater", list);
  list.add("rater_gpus", config.cluster.rater.gpus, 0, kMostOfAJob, "of the rater");
}

void declare_network(RunConfig& config, Declarations& list) {
  list.section(
      "network",
      "that of the run's first rung, or the one after its warm start; fixed once it has begun");
  std::vector<std::string_view> names;
  for (const Family* family : families()) names.push_back(family->name);
  list.add("family", config.family, "reads only its own of the keys below").choices = names;
  for (const Family* family : families()) {
    for (const Family::Setting& own : family->settings) {
      const std::string help = concat(family->name, ": ", own.help);
      const auto [entry, is_new] = config.network.try_emplace(own.name, own.usual);
      if (is_new && !own.choices.empty()) {
        list.add(own.name, entry->second, own.choices, help);
      } else if (is_new) {
        list.add(own.name, entry->second, own.least, own.most, help);
      } else {
        // A key that families share has the first one's default.
        Setting& shared = *std::ranges::find(list.settings, "network." + own.name, &Setting::key);
        if (shared.help.ends_with(": " + own.help)) {
          shared.help.insert(shared.help.size() - own.help.size() - 2, ", " + family->name);
        } else {
          shared.help += "; " + help;
        }
        if (!own.choices.empty()) continue;
        shared.least = std::min<double>(shared.least, own.least);
        shared.most = std::max<double>(shared.most, own.most);
      }
    }
  }
}

}  // namespace

Declarations declare_settings(RunConfig& config) {
  Declarations list;
  declare_run(config, list);
  declare_network(config, list);
  declare_selfplay(config, list);
  declare_learning(config, list);
  declare_ladder(config, list);
  declare_cluster(config, list);
  return list;
}

}  // namespace shahmat
