#include "cluster/submission.h"

#include "base/error.h"
#include "base/host/writing.h"
#include "cluster/snapshot.h"
#include "nn/file/network_file.h"
#include "rundir/learner_claim.h"
#include "selfplay/worker/outside_knowledge.h"
#include "training/config/rungs.h"
#include "training/learner/training_backend.h"
#include "training/run/run_inputs.h"
#include "training/run/run_settings.h"

namespace shahmat {
namespace {

fs::path first_network_of(const RunDirectory& run) { return run.cluster() / "first.net"; }

}  // namespace

Submission::Submission(SubmissionOptions options, Notify notify)
    : options_(std::move(options)),
      notify_(std::move(notify)),
      run_(fs::weakly_canonical(fs::absolute(options_.directory) / "config").parent_path()),
      init_(initial_network(options_.init, run_, notify_)),
      settings_(seeded(resolved_settings())),
      plan_{run_, ClusterConfig(settings_), {}, {}, options_.precision} {
  const std::string& image = plan_.config.container;
  plan_.program =
      image.empty() ? snapshot_path(run_, options_.program) : unpacked_image_path(run_, image);
  if (init_ || (run_.list_checkpoints().empty() && fs::exists(first_network_of(run_))))
    plan_.first_network = first_network_of(run_);

  const RunConfig config(settings_);
  check_outside_knowledge(config.worker);
  check_rungs(settings_);
  check_keeps_shape(run_, config.shape);
  training_backend().check_trains(*config.shape.family);
  if (options_.settings.has_model && !image.empty())
    settings_.refuse("cluster.container", "a container has no Python to run a model");
  const JobRequest& learner = plan_.config.request(Role::Learner);
  config.learner.check_ranks(learner.nodes * learner.tasks_a_node);
  parse_precision(plan_.precision);
  fit_learner_to_nodes(plan_);
}

// A login node has no GPU, so the default preset goes by those that the jobs ask for.
Settings Submission::resolved_settings() const {
  const auto stored = run_.newest_config();
  const bool on_gpu =
      !init_ && ClusterConfig(resolve_settings(stored, options_.settings, false)).uses_gpus();
  Settings settings = resolve_settings(stored, options_.settings, on_gpu, init_, notify_);
  if (const fs::path image = RunConfig(settings).cluster.container; !image.empty())
    settings.set({"cluster.container", fs::absolute(image).string(), "cluster.container"});
  return settings;
}

void Submission::store_run() const {
  if (init_) write_atomically(first_network_of(run_), encode_network(*init_));
  // The jobs play their own games.
  const RunSources stored = RunSources::read(run_);
  RunSources sources = stored;
  if (init_) sources.set_parent(options_.init.value_or(""), *init_);
  sources.set_data({});
  sources.teacher.reset();
  if (sources != stored) sources.store(run_);
  if (differs_from_stored(settings_, run_)) store_settings(settings_, run_, notify_);
}

Submission::Outcome Submission::submit(const Notify& report) const {
  const std::string& image = plan_.config.container;
  if (plan_.config.uses_gpus() && image.empty() && !backend().lack_of_cuda().empty())
    throw InputError("the jobs ask for GPUs, but ", backend().lack_of_cuda());
  for (const std::string& script : all_scripts(plan_)) check_script(script);
  const std::vector<Job> existing = list_jobs(run_);

  store_run();
  if (is_finished(run_, read_learner_state(run_))) return Outcome::RunIsFinished;
  if (image.empty()) {
    take_snapshot(run_, options_.program);
  } else {
    if (!fs::exists(plan_.program)) notify_("Unpacking the image for the run's jobs");
    unpack_image(run_, image, plan_.config.setup);
  }
  if (existing.empty()) remove_snapshots_except(run_, plan_.program);
  claim_directory(job_logs(run_));
  bring_to_strength(plan_, existing, report);
  return existing.empty() ? Outcome::AllNew : Outcome::SomeKept;
}

}  // namespace shahmat
