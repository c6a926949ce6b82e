"""The roles as separate processes. tests/slurm runs them under a real Slurm."""

import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from program import ROOT, SHAHMAT, newest_step, report, settings, shahmat, started, wait_until


def status_of(run):
    return report("status", "--run", run)


def unfinished_games(run):
    return {file.name: file.stat().st_size for file in run.glob("unfinished/[0-9]*")}


def write_script(path, text):
    path.write_text(f"#!/bin/bash\n{text}\n")
    path.chmod(0o755)


def directives(script):
    """The last of each, as sbatch takes them."""
    return dict(re.findall(r" --([a-z-]+)=(\S+)", script.split("\n\n")[0]))


def dry_run(*flags):
    """The scripts, the totals by role, and the commands."""
    done = shahmat("cluster", "submit", "--dry-run", *flags)
    table, commands = done.stderr.split(" by:\n")
    totals = {line[:8].strip(): line[8:].split() for line in table.splitlines()[1:-1]}
    return done.stdout.split("#!/bin/bash")[1:], totals, commands


@pytest.fixture
def slurm(tmp_path_factory, monkeypatch):
    """A stand-in with nodes of four GPUs, which keeps what each job was submitted with."""
    folder = tmp_path_factory.mktemp("slurm")
    write_script(folder / "squeue", "")
    write_script(
        folder / "sbatch",
        f"""script=$(if [[ $* == *.sh ]]; then cat "${{@: -1}}"; else cat; fi)
        [[ ! $script =~ --gres=gpu:([0-9]+) ]] || ((BASH_REMATCH[1] <= 4)) || exit 1
        [[ $1 != --test-only ]] || exit 0
        [[ $script =~ --job-name=([a-z]+) ]]
        env ARGUMENTS="$*" >{folder}/"${{BASH_REMATCH[1]}}"
        echo 7""",
    )
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path_factory.mktemp("home"))
    return folder


def submitted_with(slurm, role):
    return dict(line.partition("=")[::2] for line in (slurm / role).read_text().splitlines())


@pytest.fixture
def begun(tmp_path):
    """A run with a network and no learner."""
    run = tmp_path / "run"
    with started("learn", "--run", run, "--seed", 1, "--threads", 1) as learner:
        wait_until(lambda: newest_step(run / "nets") == 0)
        learner.terminate()
        assert learner.wait() == 0
    return run


@pytest.mark.usefixtures("slurm")
def test_a_dry_run_prints_scripts_in_which_names_stay_text(tmp_path):
    run = tmp_path / "a 'b' \"c\" $(touch oops)"
    flags = ["--config", "cluster", "--workers", 1064, "--learner-gpus", 4, "--minutes", 2880]
    more = settings("cluster.account=my lab", "cluster.worker_options=--qos=low")
    text = shahmat("cluster", "submit", "--run", run, *flags, *more, "--dry-run").stdout
    learner, thousand, rest, rater = text.split("#!/bin/bash")[1:]
    assert "--gres=gpu:4" in learner and "--ntasks=4" in learner and "--qos" not in learner
    assert "--array=0-999" in thousand and "--array=0-63" in rest and "#SBATCH --qos=low" in rest
    assert '--account="my lab"' in rater
    variables = rest.split("set_up()")[0] + 'printf "%s\\n" "${command[@]}"'
    words = subprocess.check_output(["bash", "-c", variables], text=True, cwd=tmp_path)
    assert words.splitlines()[1:] == ["selfplay", "--run", str(run), "--device", "cuda:0"]
    assert not list(tmp_path.iterdir())


def test_a_dry_run_gives_totals_and_commands_that_do_what_a_submission_does(slurm, monkeypatch):
    monkeypatch.setenv("SBATCH_TIMELIMIT", "5")
    scripts, totals, commands = dry_run("--config", "cluster")
    assert totals == {
        "learner": ["1", "2", "8", "48", "1"],
        "worker": ["16", "16", "64", "256", "1"],
        "rater": ["1", "1", "4", "16", "1"],
        "in all": ["18", "19", "76", "320"],
    }
    assert not (slurm / "learner").exists()
    for number, script in enumerate(scripts, 1):
        write_script(Path(f"{number}.sh"), script)
    subprocess.run(["bash", "-ec", commands], check=True)
    jobs = [submitted_with(slurm, role) for role in ("learner", "worker", "rater")]
    assert [job["ARGUMENTS"] for job in jobs] == [
        "--parsable 1.sh",
        "--parsable --dependency=after:7 2.sh",
        "--parsable --dependency=singleton,after:7 3.sh",
    ]
    assert not any("SBATCH_TIMELIMIT" in job for job in jobs)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("assignments", "nodes", "gres"),
    [
        (["cluster.learner_gpus=16"], "4", "gpu:4"),
        (["cluster.learner_gpus=6"], "2", "gpu:3"),
        (["cluster.learner_gpus=16", "cluster.learner_nodes=1"], "1", "gpu:16"),
        (["cluster.learner_gpus=16", "cluster.learner_options=-N 8"], "8", "gpu:2"),
        (["cluster.learner_gpus=16", "cluster.learner_options=--gres=gpu:2"], "8", "gpu:2"),
        (["cluster.workers=0"], "1", "gpu:1"),
        (["cluster.workers=64"], "2", "gpu:4"),
        (["cluster.workers=64", "search.simulations=512"], "1", "gpu:2"),
        (["cluster.workers=1000"], "4", "gpu:4"),
        (["cluster.learner_nodes=3"], "3", "gpu:1"),
    ],
)
@pytest.mark.usefixtures("slurm")
def test_the_learner_suits_the_workers_and_the_nodes(assignments, nodes, gres):
    learner = directives(dry_run("--config", "cluster", *settings(*assignments))[0][0])
    assert (learner["nodes"], learner["gres"]) == (nodes, gres)
    assert learner["mem"] == f"{24 * int(learner['ntasks-per-node'])}G"


def test_without_slurm_a_node_is_taken_to_have_eight_gpus(tmp_path):
    command = [SHAHMAT, "cluster", "submit", "--learner-gpus", "16", "--dry-run"]
    text = subprocess.check_output(command, text=True, cwd=tmp_path, env={"PATH": str(tmp_path)})
    assert (directives(text)["nodes"], directives(text)["gres"]) == ("2", "gpu:8")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--gpus-per-task=1", {"gpus-per-task": "h100:1", "gres": None}),
        ("--gpus-per-n 'a100:2'", {"gpus-per-node": None, "gres": None}),
        ("--tres-per-task=cpu=4,gres/gpu=1", {"tres-per-task": "cpu=4,gres/gpu:h100=1"}),
        ("-G4", {"gpus": "h100:4", "gres": "gpu:h100:2"}),
        ("--gres=scratch:10", {"gres": "scratch:10,gpu:h100:2"}),
        ("--ntasks-per-gpu=1", {"ntasks": "4", "ntasks-per-node": None, "gres": "gpu:h100:2"}),
        ("--mem-per-gpu=9G --cpus-per-gpu=6", {"mem": None, "cpus-per-task": None}),
        ("--qos=low # --gpus=1 --mem=1", {"gres": "gpu:h100:2"}),
    ],
)
@pytest.mark.usefixtures("slurm")
def test_a_users_way_of_asking_for_resources_replaces_the_scripts(options, expected):
    more = settings("cluster.gpu_type=h100", "cluster.learner_nodes=2")
    more += settings(f"cluster.learner_options={options}")
    scripts, totals, _ = dry_run("--config", "cluster", "--learner-gpus", 4, *more)
    assert {name: directives(scripts[0]).get(name) for name in expected} == expected
    assert "--device cuda:0,1)" in scripts[0]
    assert totals["learner"][1:3] == ["4", "24" if "--cpus-per-gpu" in options else "16"]


@pytest.mark.parametrize(
    ("assignments", "cause"),
    [
        (
            ["worker_gpus=2", "options=--gpus-per-task=1"],
            "2 GPUs a node, and the options ask for 1",
        ),
        (
            ["learner_gpus=4", "learner_options=--gpus=2"],
            "4 GPUs a node, and the options ask for 2",
        ),
        (["learner_gpus=4", "learner_options=-n 2"], "--ntasks=4, and the options ask for 2"),
    ],
)
def test_options_that_ask_for_too_little_are_refused(assignments, cause):
    flags = settings(*(f"cluster.{assignment}" for assignment in assignments))
    assert cause in shahmat("cluster", "submit", "--dry-run", *flags, status=2).stderr


@pytest.mark.parametrize("in_a_job", [False, True])
def test_variables_fill_in_only_what_the_settings_leave_open(slurm, monkeypatch, in_a_job):
    sites = {"SLURM_CONF", "SLURM_HINT", "SBATCH_ACCOUNT", "SBATCH_EXPORT", "NCCL_DEBUG"}
    learners_own = {"SBATCH_PARTITION", "SBATCH_QOS", "SBATCH_MEM_PER_CPU", "SBATCH_TIMELIMIT"}
    never = {"SBATCH_GRES", "SBATCH_GPUS", "SBATCH_ARRAY_INX", "SBATCH_OUTPUT", "SBATCH_JOB_NAME"}
    never |= {"SBATCH_SIGNAL", "SBATCH_WAIT", "SBATCH_NO_REQUEUE", "SBATCH_MEM_PER_GPU"}
    jobs = {"SLURM_CPU_BIND", "SLURM_MEM_PER_CPU", "SRUN_CPUS_PER_TASK", "CUDA_VISIBLE_DEVICES"}
    if in_a_job:
        jobs |= {"SLURM_JOB_ID", "SLURM_STEP_NUM_TASKS", "SLURM_ARRAY_JOB_ID"}
    names = sites | learners_own | never | jobs
    for name in names:
        monkeypatch.setenv(name, "2")
    own = ["partition=gpu", "options=-q high", "memory_gb=8", "time=60"]
    shahmat("cluster", "submit", *settings(*(f"cluster.learner_{text}" for text in own)))
    kept = sites if in_a_job else sites | jobs
    assert names & set(submitted_with(slurm, "learner")) == kept
    assert names & set(submitted_with(slurm, "worker")) == kept | learners_own


@pytest.mark.parametrize(
    ("status", "finished", "state", "calls"),
    [
        (0, "true", "RUNNING PreemptTime=2030", ["scancel"]),
        (0, "false", "RUNNING PreemptTime=2030", ["requeue"]),
        (143, "false", "RUNNING PreemptTime=2030", ["requeue"]),
        (0, "false", "COMPLETING PreemptTime=2030", ["requeue"]),
        (0, "false", "COMPLETING Reason=TimeLimit PreemptTime=None", ["requeue"]),
        (0, "false", "COMPLETING PreemptTime=None", []),
        (1, "false", "COMPLETING PreemptTime=None", []),
        (0, "false", "RUNNING PreemptTime=None", ["scancel", "scancel"]),
    ],
)
def test_what_a_learners_job_does_when_no_signal_reached_it(slurm, status, finished, state, calls):
    program = slurm / "program"
    write_script(program, f"[[ $1 == status ]] || exit {status}\necho '\"finished\": {finished}'")
    write_script(slurm / "scontrol", f"[[ $1 == show ]] && echo JobState={state} || echo $1")
    write_script(slurm / "scancel", "echo scancel")
    setup = f"cluster.setup=command=({program}) program=({program})"
    script = dry_run(*settings(setup, "cluster.most_failures=1"))[0][0]
    Path("cluster/logs").mkdir(parents=True)
    environment = os.environ | {"SLURM_JOB_ID": "7"}
    done = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True)
    assert done.stdout.split() == calls, done.stderr


def test_an_image_is_unpacked_once_and_no_job_is_submitted_without_it(slurm, tmp_path):
    write_script(
        tmp_path / "apptainer",
        f"""echo >>{tmp_path}/calls
        [[ ${{@: -2:1}} != *[:,]* ]] && mkdir "${{@: -2:1}}" || exit 1
        grep -q whole "${{@: -1}}" || {{ echo "bad magic" >&2; exit 1; }}""",
    )
    image, run = tmp_path / "an $image.sif", tmp_path / "a:run,b"
    flags = settings(f"cluster.container={image}", f"cluster.setup=PATH={tmp_path}:$PATH # module")
    submit = ["cluster", "submit", "--run", run, *flags]
    image.write_text("cut")
    assert "could not unpack it: bad magic" in shahmat(*submit, status=2).stderr
    assert not (slurm / "learner").exists() and not list(run.glob("cluster/programs/*/*"))

    image.write_text("whole")
    for _ in range(2):
        shahmat(*submit)
    (unpacked,) = run.glob("cluster/programs/*/*")
    assert unpacked.is_dir() and len((tmp_path / "calls").read_text()) == 2
    scripts, _, _ = dry_run("--run", run)
    assert all(f"{unpacked} shahmat" in script for script in scripts)


def test_a_worker_plays_on_the_games_of_one_that_was_killed(begun):
    worker = ["selfplay", "--run", begun, "--threads", 2]
    shahmat(*worker, "--positions", 300)
    with started(*worker) as killed:
        assert any("playing on 2 games of worker 000001" in line for line in killed.stderr)
        wait_until(lambda: list(begun.glob("games/000002/*/*.games")))
        killed.kill()
    (lost,) = status_of(begun)["lost_workers"]
    assert lost["name"] == "000002" and lost["flags"]
    # Its file still holds those two games, which it has since finished.
    assert "playing on 0 games of worker 000002" in shahmat(*worker, "--positions", 3000).stderr
    assert report("data", "check", begun)["duplicate_games"] == 0
    assert list(unfinished_games(begun)) == ["000003"]


def test_a_worker_that_was_taken_for_dead_publishes_nothing_more(begun):
    with started("selfplay", "--run", begun, "--threads", 1) as sleeper:
        wait_until(lambda: unfinished_games(begun))
        sleeper.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, sleeper.pid, os.WSTOPPED)
        os.utime(begun / "workers/000001", (0, 0))
        done = shahmat("selfplay", "--run", begun, "--threads", 1, "--positions", 100)
        assert "games of worker 000001" in done.stderr
        sleeper.send_signal(signal.SIGCONT)
        assert "taken this one for dead" in sleeper.communicate(timeout=120)[1]
        assert sleeper.returncode == 1


def test_unfinished_games_stored_in_format_1_are_played_on(begun):
    (begun / "unfinished").mkdir()
    shutil.copy(ROOT / "tests/fixtures/format-1/unfinished-games", begun / "unfinished/000077")
    done = shahmat("selfplay", "--run", begun, "--threads", 1, "--positions", 2000, "--seed", 2)
    assert "playing on 2 games of worker 000077" in done.stderr
    assert not report("data", "check", begun)["damaged"]


@pytest.mark.slow
def test_workers_rest_while_the_learner_is_behind_and_without_one(begun):
    slow = settings("learner.reuse=100", "learner.max_backlog_seconds=0.5")
    patient = settings("selfplay.pause_minutes=0.05")

    def waits_for(reason):
        wait_until(lambda: [w["waiting_for"] for w in status_of(begun)["workers"]] == [reason])

    with started("selfplay", "--run", begun, "--threads", 1, *patient):
        waits_for("a learner")
        with started("learn", "--run", begun, "--threads", 1, *slow):
            waits_for("the learner to catch up")
            assert status_of(begun)["learner"]["unread_shards"] > 0


@pytest.mark.slow
def test_an_excluded_worker_ends_and_its_games_are_left_out(begun):
    shahmat("selfplay", "--run", begun, "--games", 20, "--threads", 1)
    with started("selfplay", "--run", begun, "--threads", 1) as worker:
        wait_until(lambda: list(begun.glob("games/000002/*/*.games")))
        assert "no worker '3'" in shahmat("exclude", "--run", begun, 3, status=2).stderr
        shahmat("exclude", "--run", begun, 2)
        assert worker.wait(timeout=120) == 0
    with started("learn", "--run", begun, "--threads", 1):
        wait_until(lambda: status_of(begun)["learner"]["waiting_for"] == "new games from self-play")
        assert status_of(begun)["learned_games"] == 20
    shahmat("learn", "--run", begun.parent / "other", "--data", begun)
    assert status_of(begun.parent / "other")["learned_games"] == 20
    shahmat("exclude", "--run", begun, "--undo", "000002")
    assert status_of(begun)["excluded_workers"] == []


def test_a_rater_may_start_first_and_ends_with_the_run(tmp_path):
    quick = ["--games", 2, "--nodes", 2, "--stockfish", "none", "--threads", 1, "--json"]
    with started("rate", "--run", tmp_path, "--follow", *quick) as rater:
        assert any("waiting for a learner" in line for line in rater.stderr)
        shahmat("train", "--run", tmp_path, "--positions", 5000, *settings("rating.time_share=0"))
        last = json.loads(rater.communicate(timeout=120)[0])["networks"][-1]
    status = status_of(tmp_path)
    assert (last["step"], last["elo"]) == (status["steps"], status["elo"])
