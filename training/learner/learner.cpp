#include "training/learner/learner.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/host/temporary_files.h"
#include "base/host/writing.h"
#include "nn/file/network_file.h"
#include "records/file/shard.h"
#include "rundir/free_space.h"
#include "rundir/retention.h"
#include "rundir/workers.h"
#include "training/learner/ancestry.h"

namespace shahmat {
namespace {

constexpr int kMostSkipsInARow = 100;
constexpr uint64_t kMostValidated = 16384;
// A batch costs about a third of a step.
constexpr size_t kStepsPerHeldOutBatch = 64;
constexpr double kLookSeconds = 2;
constexpr double kRetiringSeconds = 600;

void add_losses(Scalars& scalars, const std::string& group, const Losses& losses) {
  scalars.insert(scalars.end(), {{group + "/policy_loss", losses.policy},
                                 {group + "/value_loss", losses.value},
                                 {group + "/moves_left_loss", losses.moves_left},
                                 {group + "/value_spread", losses.value_spread}});
  const std::string prefix = group + '/';
  for (const auto& [name, value] : losses.others) scalars.emplace_back(prefix + name, value);
}

uint64_t bytes_to_save_twice(const TrainerState& state) {
  // A checkpoint holds four values for each weight, and a network one.
  uint64_t weights = 0;
  for (const auto& tensor : state.weights) weights += tensor.size();
  return weights * sizeof(float) * 5 * 2;
}

}  // namespace

Checkpoint first_checkpoint(const Network& network, uint64_t seed) {
  return {TrainerState::starting_from(network),
          {.from_zero = network.from_zero,
           .inherited_positions = network.positions + network.inherited_positions},
          scramble(seed),
          {},
          {}};
}

Learner::Learner(RunDirectory run, const RunConfig& config, LearnerClaim& claim,
                 const Checkpoint& checkpoint, ShardFeed& feed, const LearnerHardware& hardware,
                 Notify notify, std::stop_token stop)
    : run_(std::move(run)),
      config_(config),
      claim_(claim),
      feed_(feed),
      notify_(std::move(notify)),
      stop_(std::move(stop)),
      replica_(config, checkpoint.trainer, checkpoint.random_state, hardware, notify_),
      ledger_(run_.learners() / "taken" / feed.name()),
      history_(checkpoint.history),
      saving_bytes_(bytes_to_save_twice(checkpoint.trainer)),
      budget_(config.budget),
      progress_(checkpoint.progress),
      window_to_restore_(checkpoint.window),
      skipped_steps_(checkpoint.progress.steps - checkpoint.trainer.updates),
      metrics_(run_, claim.number()),
      disk_cap_(run_, config.learner.disk_bytes(), checkpoint.on_disk),
      steps_at_start_(progress_.steps),
      writes_beside_(hardware.writes_beside),
      reported_step_(progress_.published_step) {
  feed_.resume_from(checkpoint.cursors);
  // An earlier release kept none.
  if (checkpoint.history.empty()) {
    for (const std::string& shard : checkpoint.window) history_.add({shard, progress_.positions});
  }
  if (!progress_.rate_share) {
    const bool was_cooled = progress_.steps == 0
                                ? progress_.inherited_positions > 0
                                : read_learner_state(run_).value("finished", false);
    if (was_cooled && progress_.steps > 0)
      progress_.inherited_positions = guess_inherited_positions(run_);
    progress_.rate_share = was_cooled ? config.schedule.final_rate_share : 1;
  }
  report_state(false);
}

void Learner::start() {
  // Before the look at the disk, since a new cap may make room.
  disk_cap_.enforce({window_to_restore_.begin(), window_to_restore_.end()});
  if (const auto shortage = shortage_of_space(run_.root(), saving_bytes_)) throw Error(*shortage);
  look_around();
  retire_workers(run_);
  claim_.heartbeat().update({{"waiting_for", "its window to be read in"}});
  remove_abandoned_files(run_.root());
  remove_temporary_files(run_.nets());
  remove_temporary_files(run_.checkpoints());
  if (ledger_.empty()) enter_earlier_games();
  restore_window();
  if (disk_cap_.spans().empty()) count_shards_on_disk();
  if (run_.list_checkpoints().empty()) begin_writing(false, true);
  begin_writing(true, false);
  finish_writing();
  reported_step_ = progress_.steps;
}

// An earlier release kept no ledger. Reading all of a long run would take minutes.
void Learner::enter_earlier_games() {
  constexpr uint64_t kMostBytes = 200'000'000;
  uint64_t bytes = 0;
  for (const auto& [worker, cursor] : feed_.cursors() | std::views::reverse) {
    for (uint64_t sequence = cursor; sequence-- > 0 && bytes < kMostBytes && !must_stop();) {
      const fs::path shard = run_shard(worker, sequence);
      if (!fs::exists(run_.root() / shard)) break;
      bytes += size_or_zero(run_.root() / shard);
      try {
        ledger_.enter(shard, read_shard(run_.root() / shard));
      } catch (const InputError&) {
        continue;  // it was reported when it was first read
      }
    }
  }
}

void Learner::restore_window() {
  std::vector<std::string> missing;
  for (const std::string& shard : std::exchange(window_to_restore_, {})) {
    if (fs::exists(run_.root() / shard)) {
      load_into_window(shard, false);
    } else {
      missing.push_back(shard);
    }
  }
  if (!missing.empty()) {
    notify_(concat("shards of the window have been moved or deleted: ", missing.size(),
                   ", such as ", (run_.root() / missing[0]).string(), ". It goes on without them"));
  }
}

void Learner::count_shards_on_disk() {
  for (const auto& [worker, cursor] : feed_.cursors()) {
    for (const uint64_t sequence : list_shards(worker_directory(run_.games(), worker), 0)) {
      if (sequence < cursor) disk_cap_.track(run_shard(worker, sequence));
    }
  }
}

// What others may change while it runs: the run's place, the disk, who is excluded, and the budget.
void Learner::look_around() {
  claim_.heartbeat().confirm_folder();
  if (!shortage_) shortage_ = shortage_of_space(run_.root(), saving_bytes_);
  excluded_ = excluded_workers(run_);
  const auto newest = run_.newest_config();
  if (!newest && budget_source_) run_.check_usable();
  if (!newest || std::exchange(budget_source_, newest) == newest) return;
  budget_ = RunConfig(Settings::stored_in(*newest)).budget;
}

LearnerProgress Learner::progress() const {
  LearnerProgress now = progress_;
  now.seconds += uptime_.seconds();
  return now;
}

double Learner::budget_spent() const {
  if (is_budget_suspended_) return 0;
  const double learned = static_cast<double>(progress_.positions - progress_.warm_positions) -
                         progress_.credit / config_.learner.reuse;
  return budget_.share_spent(progress().seconds, learned);
}

bool Learner::finished() const {
  if (is_budget_suspended_) return false;
  // What is left of the budget's positions may not fill a batch.
  const bool has_read_all =
      feed_.exhausted() || (budget_.positions > 0 &&
                            progress_.positions >= progress_.warm_positions + budget_.positions);
  const bool may_step = window_to_restore_.empty()
                            ? can_step()
                            : progress_.credit >= static_cast<double>(config_.learner.batch);
  return budget_spent() >= 1 || (has_read_all && !may_step);
}

uint64_t Learner::inherited_positions() const {
  return config_.schedule.rewarm_share > 0 ? progress_.inherited_positions : 0;
}

double Learner::inherited_steps() const {
  return static_cast<double>(inherited_positions()) * config_.learner.reuse /
         static_cast<double>(config_.learner.batch);
}

double Learner::rate_share() const {
  return config_.schedule.next_share(progress_.rate_share.value_or(1), budget_spent(),
                                     inherited_steps() + static_cast<double>(progress_.steps));
}

double Learner::learning_rate() const {
  return config_.schedule.full_rate(progress_.steps, inherited_steps()) * rate_share();
}

bool Learner::is_rewarming() const {
  return rate_share() < config_.schedule.share_allowed(budget_spent());
}

bool Learner::can_step() const {
  return progress_.credit >= static_cast<double>(config_.learner.batch) &&
         replica_.window().size(Training) > 0;
}

bool Learner::is_left_out(const fs::path& shard) const {
  return unusable_shards_.contains(shard) ||
         (shard.native().starts_with("games/") && excluded_.contains(worker_of(shard)));
}

bool Learner::may_read(const fs::path& shard) const {
  return !is_left_out(shard) && fs::exists(run_.root() / shard);
}

std::optional<std::vector<GameRecord>> Learner::load_into_window(const fs::path& shard,
                                                                 bool is_new) {
  if (is_left_out(shard)) return std::nullopt;
  const fs::path path = run_.root() / shard;
  try {
    std::vector<GameRecord> games = read_shard(path);
    const std::vector<size_t> repeats = ledger_.repeats(shard, games);
    naming(path.string(), [&] { replica_.add(shard, games, repeats); });
    if (is_new && !repeats.empty() && shards_with_repeats_.insert(shard).second) {
      if (shards_with_repeats_.size() == 1)
        notify_(concat("copies of earlier games are left out; the first are in ", path.string()));
      progress_.repeated_games += repeats.size();
    }
    if (is_new) ledger_.enter(shard, games);
    return games;
  } catch (const InputError& error) {
    if (shard.native().starts_with("games/")) ++damaged_by_worker_[worker_of(shard)];
    unusable_shards_.insert(shard);
    notify_(concat("skipped a damaged shard (", ++progress_.damaged_shards,
                   " so far): ", error.what()));
    return std::nullopt;
  }
}

bool Learner::gather_games() {
  if (!can_step() && excluded_ != left_out_of_window_) {
    replica_.leave_out(excluded_);
    left_out_of_window_ = excluded_;
  }
  // Games that repeat for ever could all be useless.
  std::set<fs::path> tried;
  while (!can_step() && !must_stop() && !finished()) {
    const auto shard = feed_.next();
    if (!shard) break;
    claim_.heartbeat().confirm_folder();
    disk_cap_.track(*shard);
    if (needed_shards_) needed_shards_->insert(*shard);
    for (const GameRecord& game :
         load_into_window(*shard, true).value_or(std::vector<GameRecord>())) {
      ++progress_.games;
      progress_.positions += game.trained_positions();
      progress_.credit += config_.learner.reuse * static_cast<double>(game.trained_positions());
      progress_.from_zero = progress_.from_zero && game.from_zero;
      health_.observe_game(game);
    }
    history_.add({*shard, progress_.positions});
    revisit_games();
    replica_.trim(inherited_positions() + progress_.positions);
    const bool useless = replica_.window().size(Training) == 0 || progress_.credit < 1;
    if (useless && (!tried.insert(*shard).second || (feed_.exhausted() && progress_.steps == 0))) {
      throw InputError("the games given hold no position to train on");
    }
  }
  return can_step();
}

// Memory then holds a sample of the whole window, which keeps turning over.
void Learner::revisit_games() {
  const uint64_t span = config_.window.span(inherited_positions() + progress_.positions);
  if (std::min(span, progress_.positions) <= config_.window.max) return;
  const auto entries = history_.last(span);
  Random random(derive_seed(config_.seed, progress_.games));
  for (int i = 0; i < config_.window.revisits; ++i) {
    const std::string& shard = entries[random.below(entries.size())].shard;
    if (!may_read(shard)) continue;
    if (needed_shards_) needed_shards_->insert(shard);
    load_into_window(shard, false);
  }
}

bool Learner::advance() {
  if (since_look_.lap(kLookSeconds)) look_around();
  feed_.poll();
  const bool steps = gather_games();
  if (steps) {
    if (progress_.steps == 0) write_metrics();
    take_step();
    if (progress_.steps - reported_step_ >=
        std::max(config_.learner.publish_steps, progress_.steps / 100)) {
      write_metrics();
      reported_step_ = progress_.steps;
    }
  }
  if (!writing_.valid() ||
      writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    finish_writing();
    begin_writing(progress_.published_step < reported_step_,
                  since_checkpoint_.seconds() >= config_.learner.checkpoint_seconds);
  }
  if (since_state_.lap(0.5)) report_state(!steps);
  return steps;
}

void Learner::take_step() {
  const auto size = static_cast<double>(config_.learner.batch);
  // No shard is read, and so the window stays as it is, while the credit lasts.
  replica_.begin_step(learning_rate(), static_cast<size_t>(progress_.credit / size));
  progress_.rate_share = rate_share();
  ++progress_.steps;
  progress_.credit -= size;
  if (replica_.trainer().unfinished_steps() >= kMostUnfinishedSteps) finish_steps();
}

void Learner::finish_steps() {
  uint64_t step = progress_.steps - replica_.trainer().unfinished_steps();
  for (const std::optional<Losses>& losses : replica_.trainer().finish_steps()) {
    ++step;
    if (losses) {
      skipped_in_a_row_ = 0;
      unreported_losses_.push_back(*losses);
      health_.observe_step(losses->value_spread);
      continue;
    }
    notify_(concat("skipped step ", step, ": its loss or gradient is not finite (",
                   ++skipped_steps_, " so far)"));
    if (++skipped_in_a_row_ >= kMostSkipsInARow) {
      throw Error("training has diverged: ", kMostSkipsInARow,
                  " steps in a row were not finite. Try a lower learner.learning_rate");
    }
  }
}

void Learner::write_metrics() {
  finish_steps();
  Scalars scalars{{"run/positions", progress_.positions},
                  {"run/games", progress_.games},
                  {"run/seconds", progress().seconds},
                  {"run/window", replica_.window().size(Training)},
                  {"run/damaged_shards", progress_.damaged_shards},
                  {"run/skipped_steps", skipped_steps_},
                  {"train/learning_rate", learning_rate()}};
  if (!unreported_losses_.empty()) {
    recent_losses_ = mean_of(unreported_losses_);
    add_losses(scalars, "train", *recent_losses_);
    scalars.emplace_back("train/gradient_norm", recent_losses_->gradient_norm);
  }
  if (replica_.ranks() > 1) scalars.emplace_back("run/drifted_ranks", drifted_ranks_);
  if (replica_.window().size(HeldOut) > 0) {
    const Losses held_out =
        replica_.held_out_losses(derive_seed(config_.seed, progress_.steps),
                                 1 + unreported_losses_.size() / kStepsPerHeldOutBatch);
    add_losses(scalars, "held_out", held_out);
    scalars.emplace_back("held_out/move_accuracy", held_out.move_accuracy);
  }
  unreported_losses_.clear();
  scalars.insert(scalars.end(), health_.game_figures().begin(), health_.game_figures().end());
  claim_.heartbeat().confirm_folder();
  metrics_.write(progress_.steps, scalars);

  const std::vector<std::string> before = std::exchange(warnings_, health_.warnings());
  for (const std::string& warning : warnings_) {
    if (std::ranges::count(before, warning) == 0) notify_(warning);
  }
}

std::optional<Losses> Learner::validate() {
  const uint64_t positions = std::min(held_out_positions(), kMostValidated);
  if (positions == 0) return std::nullopt;
  finish_steps();
  // Never much work beside the learning itself.
  const uint64_t batches =
      std::min(positions / config_.learner.batch, (progress_.steps - steps_at_start_) / 4);
  return replica_.held_out_losses(config_.seed, 1 + batches);
}

std::function<Network()> Learner::network_snapshot() const {
  return [this, averaged = replica_.trainer().averaged_snapshot(), progress = progress_] {
    Network network = averaged();
    network.steps = progress.steps;
    network.positions = progress.positions;
    network.from_zero = progress.from_zero;
    network.inherited_positions = progress.inherited_positions;
    network.provenance = provenance_;
    return network;
  };
}

std::function<void()> Learner::prepare_network() {
  progress_.published_step = progress_.steps;
  return [this, network = network_snapshot(), progress = progress_] {
    const std::string bytes = encode_network(network());
    try {
      decode_network(bytes);
    } catch (const InputError& error) {
      throw Error("the network of step ", progress.steps, " was not published: ", error.what());
    }
    claim_.confirm();
    write_atomically(run_.network(claim_.number(), progress.steps), bytes);
    step_on_disk_ = progress.steps;
    thin_networks(run_);
  };
}

std::function<void()> Learner::prepare_checkpoint() {
  finish_steps();
  if (const int drifted = replica_.align(); drifted > 0) {
    if (drifted_ranks_ == 0) {
      notify_(concat(drifted,
                     " ranks had drifted from rank 0, as unlike hardware makes them. "
                     "Each checkpoint makes them equal again"));
    }
    drifted_ranks_ += drifted;
  }
  Checkpoint checkpoint{{},
                        progress(),
                        replica_.random_state(),
                        replica_.window().shard_names(),
                        feed_.cursors(),
                        disk_cap_.spans(),
                        history_.all()};
  needed_shards_.emplace(checkpoint.window.begin(), checkpoint.window.end());
  return [this, state = replica_.trainer().state_snapshot(), checkpoint = std::move(checkpoint),
          retires = since_retiring_.lap(kRetiringSeconds)]() mutable {
    checkpoint.trainer = state();
    const std::string bytes = encode_checkpoint(checkpoint);
    claim_.confirm();
    write_atomically(run_.checkpoint(claim_.number(), checkpoint.progress.steps), bytes);
    thin_checkpoints(run_);
    if (retires) retire_workers(run_);
  };
}

// One thing at a time, and the network first, so that a checkpoint never names one that is missing.
void Learner::begin_writing(bool network, bool checkpoint) {
  if (!network && !checkpoint) return;
  finish_writing();
  std::vector<std::function<void()>> jobs;
  if (network) jobs.push_back(prepare_network());
  if (checkpoint) jobs.push_back(prepare_checkpoint());
  writing_ = std::async(writes_beside_ ? std::launch::async : std::launch::deferred,
                        [beside = writes_beside_, jobs = std::move(jobs)] {
                          if (beside) backend().use_threads(1);
                          for (const auto& job : jobs) job();
                        });
  if (!writes_beside_) finish_writing();
}

void Learner::finish_writing() {
  if (writing_.valid()) writing_.get();
  if (!needed_shards_) return;
  since_checkpoint_.restart();  // afterwards, or a slow disk would never rest
  const bool under = disk_cap_.enforce(*needed_shards_);
  needed_shards_.reset();
  if (std::exchange(under_disk_cap_, under) && !under) {
    notify_(
        "the run is over run.disk_gb with only its window, networks and checkpoints left; those "
        "are kept");
  }
}

void Learner::save() {
  if (std::exchange(reported_step_, progress_.steps) != progress_.steps) write_metrics();
  begin_writing(progress_.published_step != progress_.steps, true);
  finish_writing();
  report_state(false);
}

void Learner::report_state(bool waiting) {
  const auto samples =
      static_cast<double>((progress_.steps - steps_at_start_) * config_.learner.batch);
  // Workers go on again well before the learner would run out.
  const double allowed = config_.learner.max_backlog_seconds * (behind_ ? 0.5 : 1);
  behind_ = allowed > 0 && feed_.backlog_seconds() > allowed;
  claim_.heartbeat().update(
      {{"steps", progress_.steps},
       {"shape", describe(shape())},
       {"games", progress_.games},
       {"positions", progress_.positions},
       {"minutes", progress().seconds / 60},
       {"finished", finished() && progress_.published_step == progress_.steps && !writing_.valid()},
       {"budget", {{"minutes", budget_.minutes}, {"positions", budget_.positions}}},
       {"ranks", replica_.ranks()},
       {"unread_shards", feed_.waiting()},
       {"behind", behind_},
       {"damaged_by_worker", damaged_by_worker_},
       {"samples_per_second", samples / std::max(uptime_.seconds(), 1e-3)},
       {"damaged_shards", progress_.damaged_shards},
       {"repeated_games", progress_.repeated_games},
       {"skipped_steps", skipped_steps_},
       {"warnings", warnings_},
       {"waiting_for", waiting ? Json("new games from self-play") : Json()}});
}

}  // namespace shahmat
