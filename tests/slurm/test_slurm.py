import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from package import command
from program import ROOT, SHAHMAT, report, series, settings, shahmat, wait_until

SMALL = settings(
    "search.simulations=64",
    "run.checkpoint_seconds=2",
    "rating.games=2",
    "rating.nodes=2",
    "cluster.worker_cpus=1",
    "cluster.learner_cpus=1",
    "cluster.time=30",
    "cluster.warning_seconds=55",
)
URGENT_JOB = ["sbatch", "-p", "urgent", "-N", "3", "--exclusive", "-o", "/dev/null", "--wrap=true"]
IMAGE = os.environ.get("SHAHMAT_IMAGE")


def slurm_command(*words, stdin=None):
    return subprocess.run(words, input=stdin, check=True, capture_output=True, text=True).stdout


def patiently(condition):
    wait_until(condition, seconds=240, pause=0.5)


class Run:
    def __init__(self, path):
        self.path = path
        self.published = {}

    def submit(self, *flags):
        return shahmat("cluster", "submit", "--run", self.path, *flags).stdout

    def submit_inside_a_job(self, variables, *flags):
        """As from an interactive shell, which is the first task of a step."""
        step = ["srun", "--nodes=1", "--ntasks=3", "--cpu-bind=mask_cpu:0x1"]
        first_task = ["bash", "-c", '((SLURM_PROCID > 0)) || exec "$@"', "bash"]
        submit = [SHAHMAT, "cluster", "submit", "--run", self.path, *map(str, flags)]
        slurm_command(*step, *first_task, "env", *variables, *submit)

    def status(self):
        for file in self.path.glob("games/*/*/*.games"):
            self.published.setdefault(file, file.stat().st_size)
        return report("cluster", "status", "--run", self.path)

    def jobs(self, role):
        return [job["id"] for job in self.status()["jobs"] if job["role"] == role]

    def log(self, role, job):
        return (self.path / f"cluster/logs/{role}-{job}.log").read_text()

    def heartbeat(self, job):
        """Of the job's newest process."""
        files = [*self.path.glob("workers/[0-9]*"), *self.path.glob("learners/*/state.json")]
        states = [json.loads(file.read_text()) for file in sorted(files)]
        return ([{}] + [state for state in states if state.get("job") == job])[-1]

    def wait_for_work(self, workers):
        steps = self.status()["steps"]

        def all_work():
            now = self.status()
            assert now["jobs"]
            playing = [worker for worker in now["workers"] if worker["games"]]
            return len(playing) == workers and now["learner"]["alive"] and now["steps"] > steps

        patiently(all_work)

    def survives(self, jobs, mishap, workers=2):
        before = {job: self.heartbeat(job)["restarts"] for job in jobs}
        mishap()
        patiently(lambda: all(self.heartbeat(job)["restarts"] > before[job] for job in jobs))
        self.wait_for_work(workers)

    def ends_whole(self):
        patiently(lambda: not self.status()["jobs"])
        status = self.status()
        assert status["finished"] and status["elo"] is not None
        assert status["ratings"]["networks"][-1]["step"] == status["steps"]
        assert report("data", "check", self.path)["duplicate_games"] == 0


def test_a_users_module_is_trained_by_two_ranks(tmp_path):
    run = Run(tmp_path / "it's a run")
    model = shutil.copy(ROOT / "examples/transformer.py", tmp_path / "my model.py")
    quick = settings("search.simulations=2", "selfplay.max_plies=20", "learner.batch=64")
    quick += settings("cluster.learner_nodes=2", "learner.reuse=1")
    flags = [*SMALL, *quick, "--run", run.path, "--model", f"{os.path.relpath(model)}:Transformer"]
    command("train", *flags, "--positions", 100)
    (run.path / "torch.py").write_text("raise SystemExit('a job imported from its run')")
    command("cluster", "submit", *flags, "--workers", 1, "--positions", 6000)
    run.ends_whole()
    assert "module Transformer on cpu, the first of 2 ranks" in "".join(
        log.read_text() for log in run.path.glob("cluster/logs/learner-*")
    )
    assert set(series(run.path, "run/drifted_ranks")) == {0} and run.status()["steps"] > 50


def test_a_run_ends_whole_whatever_befalls_its_jobs(tmp_path):
    run = Run(tmp_path / 'it\'s a "run" of %j, $(touch oops) # é')
    program = shutil.copy(SHAHMAT, tmp_path / "shahmat")
    first = [*SMALL, "--workers", "2", *settings("cluster.learner_nodes=2")]
    slurm_command(program, "cluster", "submit", "--run", run.path, *first)
    os.truncate(program, 0)  # as a rebuild might
    run.wait_for_work(2)
    assert run.status()["learner"]["ranks"] == 2
    (learner,) = run.jobs("learner")
    other, worker = run.jobs("worker")

    run.survives(
        [learner, worker], lambda: slurm_command("scontrol", "requeue", f"{learner},{worker}")
    )
    assert "Saved and stopped" in run.log("learner", learner)
    assert "playing on 1 games" in run.log("worker", worker)

    def kill_both():
        for job in (learner, worker):
            os.kill(run.heartbeat(job)["pid"], signal.SIGKILL)

    run.survives([learner, worker], kill_both)
    assert "failure 1 of 5" in run.log("worker", worker)
    assert not run.status()["lost_workers"]

    def set_limits(minutes):
        for job in (learner, worker):
            slurm_command("scontrol", "update", f"JobId={job}", f"TimeLimit={minutes}")

    def reach_the_limits():
        set_limits(1)
        for role, job in (("learner", learner), ("worker", worker)):
            patiently(lambda r=role, j=job: "the time limit is near" in run.log(r, j))
        set_limits(30)

    run.survives([learner, worker], reach_the_limits)
    assert run.log("learner", learner).count("Saved and stopped") >= 2
    assert run.heartbeat(other)["restarts"] == 0

    run.survives([learner, worker, other], lambda: slurm_command(*URGENT_JOB))

    run.submit("--workers", 3)
    run.wait_for_work(3)
    run.submit("--workers", 1)
    assert run.jobs("learner") == [learner] and len(run.jobs("worker")) == 1

    shahmat("cluster", "stop", "--run", run.path)
    status = run.status()
    assert not (status["jobs"] or status["workers"] or status["learner"]["alive"])
    check = report("data", "check", run.path)
    assert check["duplicate_games"] == 0
    assert all(file.stat().st_size == size for file, size in run.published.items())

    # With one rank and no new games, it must end up having read each game exactly once.
    run.submit("--workers", 0, *settings("cluster.learner_nodes=1"))
    patiently(lambda: run.status()["learner"]["waiting_for"] == "new games from self-play")
    status = run.status()
    assert status["learned_games"] == check["games"] and status["learner"]["ranks"] == 1

    run.submit("--workers", 2, "--minutes", status["minutes"] + 0.2)
    run.ends_whole()
    assert "is finished" in run.submit()
    assert not list(tmp_path.rglob("oops"))


def test_a_run_submitted_inside_a_job_outlives_a_grace_time(tmp_path):
    run = Run(tmp_path)
    variables = [
        "SBATCH_PARTITION=graceful",  # for the learner alone, since the others name theirs
        "SBATCH_ARRAY_INX=0-4",
        "SBATCH_GRES=gpu:9",
        "SBATCH_MEM_PER_CPU=100",
        "SBATCH_OUTPUT=/dev/null",
        "SBATCH_TIMELIMIT=1",
        "SLURM_MEM_PER_CPU=100",  # which a Slurm that shares out memory sets by itself
    ]
    resources = settings(
        "cluster.learner_nodes=2",
        "cluster.learner_memory_gb=2",
        "cluster.worker_partition=main",
        "cluster.rater_partition=main",
    )
    run.submit_inside_a_job(variables, *SMALL, "--workers", 1, *resources)
    jobs = ",".join(job["id"] for job in run.status()["jobs"])
    listing = slurm_command("squeue", f"--jobs={jobs}", "--array", "--noheader", "--format=%P %l")
    assert sorted(listing.splitlines()) == ["graceful 30:00", "main 30:00", "main 30:00"]
    run.wait_for_work(1)
    assert run.status()["learner"]["ranks"] == 2
    (learner,) = run.jobs("learner")

    run.survives([learner], lambda: slurm_command(*URGENT_JOB), workers=1)
    log = run.log("learner", learner)
    assert "Saved and stopped" in log and "requeuing: pre-empted\n" in log

    # Its ranks end in the same way now, but it must not come back.
    slurm_command("scancel", learner)
    patiently(lambda: not run.jobs("learner"))

    # A learner without srun must not take the enclosing step's tasks for its ranks.
    budget = ["--minutes", run.status()["minutes"] + 0.1]
    run.submit_inside_a_job(variables, *budget, *settings("cluster.learner_nodes=1"))
    run.ends_whole()


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--gpus-per-task=1",
        "--gpus=4 --gpu-bind=single:1",
        "--ntasks-per-gpu=1",
        "--gpus-per-socket=2 --sockets-per-node=1",
    ],
)
def test_ranks_fit_the_nodes_and_see_the_gpus_that_they_name(tmp_path, monkeypatch, options):
    # In place of a program that would need real GPUs.
    stand_in = tmp_path / "apptainer"
    stand_in.write_text(
        '#!/bin/bash\n[[ $* != *" status "* ]] || exec echo \'"finished": true\'\n'
        'echo "on $SLURMD_NODENAME: ${*: -1} of $CUDA_VISIBLE_DEVICES"\n'
    )
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    run = Run(tmp_path / "run")
    more = [f"cluster.container={tmp_path}", f"cluster.options={options}", "cluster.rater=false"]
    run.submit(*SMALL, "--workers", 0, "--learner-gpus", 4, *settings(*more))
    patiently(lambda: not run.status()["jobs"])
    (log,) = run.path.glob("cluster/logs/learner-*.log")
    ranks = [line for line in log.read_text().splitlines() if line.startswith("on ")]
    assert len(ranks) == 4 and len(set(ranks)) == 2, log.read_text()
    assert all(rank.endswith(": cuda:0,1 of 0,1") for rank in ranks), ranks


@pytest.mark.skipif(not IMAGE, reason="tests/container/run builds the image")
def test_jobs_in_the_image_outlive_preemption_and_end_whole(tmp_path):
    run = Run(tmp_path / 'a "run", of: jobs')
    more = ["cluster.learner_nodes=2", "cluster.learner_partition=graceful"]
    run.submit(*SMALL, "--workers", 1, *settings(f"cluster.container={IMAGE}", *more))
    run.wait_for_work(1)
    (learner,), (worker,) = run.jobs("learner"), run.jobs("worker")
    assert "/opt/shahmat/" in Path(f"/proc/{run.heartbeat(worker)['pid']}/maps").read_text()
    run.survives([learner, worker], lambda: slurm_command(*URGENT_JOB), workers=1)
    shahmat("cluster", "stop", "--run", run.path)
    assert run.log("learner", learner).count("Saved and stopped") == 2
    assert "playing on 1 games" in run.log("worker", worker)

    run.submit("--minutes", run.status()["minutes"] + 0.2)
    run.ends_whole()
    shutil.rmtree(run.path / "cluster/programs", ignore_errors=True)  # several GB


def test_a_learner_that_keeps_failing_gives_up_and_frees_the_workers(tmp_path):
    run = Run(tmp_path)
    broken = "cluster.setup=[[ $SLURM_JOB_NAME != learner* ]]"
    run.submit(*SMALL, "--workers", 1, *settings(broken, "cluster.most_failures=2"))
    (learner,) = run.jobs("learner")
    patiently(lambda: not run.status()["jobs"])
    assert "giving up after 2 failures" in run.log("learner", learner)
    assert "submit it again" in shahmat("cluster", "status", "--run", tmp_path).stdout


def test_what_slurm_refuses_is_named_and_nothing_is_queued(tmp_path):
    flags = ["--run", tmp_path / "run", *settings("cluster.rater_partition=none such")]
    assert "none such" in shahmat("cluster", "submit", *flags, status=2).stderr
    assert not list(tmp_path.iterdir()) and not slurm_command("squeue", "--noheader")


def test_slurm_accepts_the_presets_requests_for_gpus():
    flags = ["--config", "cluster", "--workers", 64, "--learner-gpus", 4, "--dry-run"]
    text = shahmat("cluster", "submit", *flags, *settings("cluster.learner_nodes=2")).stdout
    scripts = ["#!/bin/bash" + rest for rest in text.split("#!/bin/bash")[1:]]
    assert len(scripts) == 3
    for script in scripts:
        slurm_command("sbatch", "--test-only", stdin=script)
