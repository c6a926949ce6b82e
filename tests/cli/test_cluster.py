"""The roles as separate processes. tests/slurm runs them under a real Slurm."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from program import ROOT, newest_step, report, settings, shahmat, started, wait_until


def status_of(run):
    return report("status", "--run", run)


def unfinished_games(run):
    return {file.name: file.stat().st_size for file in run.glob("unfinished/[0-9]*")}


@pytest.fixture
def begun(tmp_path):
    """A run with a network and no learner."""
    run = tmp_path / "run"
    with started("learn", "--run", run, "--seed", 1, "--threads", 1) as learner:
        wait_until(lambda: newest_step(run / "nets") == 0)
        learner.terminate()
        assert learner.wait() == 0
    return run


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
