"""A data-parallel learner, as real processes on the CPU."""

import contextlib
import json
import os
import signal
import socket
from pathlib import Path

import pytest
from program import (
    as_srun,
    newest_step,
    ranks,
    report,
    series,
    settings,
    shahmat,
    wait_until,
)

FENS = "startpos\nstartpos moves e2e4 d7d5\nfen 7k/8/6K1/8/8/8/8/R7 w - - 0 1\n"


def as_torchrun(size):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    shared = {"WORLD_SIZE": size, "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port}
    return [shared | {"RANK": rank} for rank in range(size)]


def learn(launch, *flags):
    with ranks(launch, *flags) as processes:
        errors = [process.communicate(timeout=120)[1] for process in processes]
        assert [process.returncode for process in processes] == [0] * len(launch), errors
    return errors[0]


def outputs(run):
    lines = shahmat("eval", "--net", run, stdin=FENS).stdout.splitlines()
    found = [json.loads(line) for line in lines]
    return [number for each in found for number in [*each["wdl"], *each["policy"].values()]]


@pytest.mark.slow
def test_ranks_learn_what_one_would_even_if_their_number_changes(many_games, tmp_path):
    # With no decay, a larger budget goes on exactly as if it had been the first.
    flags = ["--data", many_games, *settings("learner.decay_share=0", "run.checkpoint_seconds=0")]
    learn([{}], "--run", tmp_path / "one", "--positions", 12_000, *flags)
    learn(as_torchrun(2), "--run", tmp_path / "many", "--positions", 6000, *flags)
    halfway = outputs(tmp_path / "many")
    said = learn(as_srun(3), "--run", tmp_path / "many", "--positions", 12_000, *flags)
    assert "resuming" in said and "3 ranks" in said
    assert outputs(tmp_path / "many") == pytest.approx(outputs(tmp_path / "one"), abs=1e-4)
    assert halfway != pytest.approx(outputs(tmp_path / "one"), abs=1e-3)
    assert set(series(tmp_path / "many", "run/drifted_ranks")) == {0}
    assert "is finished" in learn(as_srun(2), "--run", tmp_path / "many", *flags)


@pytest.mark.slow
@pytest.mark.parametrize("victim", [0, 1])
@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP])
def test_a_lost_rank_ends_the_others(many_games, tmp_path, victim, blow):
    flags = ["--run", tmp_path, "--data", many_games, "--minutes", 60]
    with ranks(as_srun(2), *flags, *settings("learner.lost_rank_seconds=3")) as processes:
        wait_until(lambda: newest_step(tmp_path / "nets") > 0)
        os.kill(processes[victim].pid, blow)
        assert processes[1 - victim].wait(timeout=120) == 1
    assert not report("data", "check", tmp_path)["damaged"]


def test_a_signal_to_any_rank_saves_and_stops_all(many_games, tmp_path):
    with ranks(as_srun(2), "--run", tmp_path, "--data", many_games, "--minutes", 60) as processes:
        wait_until(lambda: newest_step(tmp_path / "nets") > 0)
        processes[1].send_signal(signal.SIGUSR1)
        assert [process.wait(timeout=120) for process in processes] == [0, 0]
    assert newest_step(tmp_path / "checkpoints") == newest_step(tmp_path / "nets")


def listening_addresses(port):
    tables = [Path("/proc/net", name) for name in ("tcp", "tcp6")]
    lines = [line for table in tables if table.exists() for line in table.read_text().splitlines()]
    found = [line.split()[1].split(":") for line in lines if line.split()[3] == "0A"]
    return [address for address, number in found if int(number, 16) == port]


def test_ranks_of_one_host_meet_on_loopback_and_admit_no_stranger(many_games, tmp_path):
    launch = [each | {"MASTER_ADDR": socket.gethostname()} for each in as_torchrun(2)]
    port = launch[0]["MASTER_PORT"]
    flags = ["--data", many_games, "--minutes", 60]
    with contextlib.ExitStack() as stack:
        stack.enter_context(ranks(launch[:1], "--run", tmp_path / "run", *flags))
        wait_until(lambda: [*tmp_path.glob("run/learners/.meeting*/invitation")])
        assert listening_addresses(port) == ["0100007F"]
        (stranger,) = stack.enter_context(ranks(launch[1:], "--run", tmp_path / "other", *flags))
        stack.enter_context(ranks(launch[1:], "--run", tmp_path / "run", *flags))
        wait_until(lambda: newest_step(tmp_path / "run/nets") > 0)
        assert not listening_addresses(port) and not [*tmp_path.glob("run/learners/.meeting*")]
        stranger.terminate()
        assert "stopped while waiting for the other ranks" in stranger.communicate()[1]


@pytest.mark.slow
def test_ranks_meet_where_a_killed_job_met_and_beside_torchruns_own_store(many_games, tmp_path):
    launch = [each | {"TORCHELASTIC_USE_AGENT_STORE": "True"} for each in as_torchrun(2)]
    flags = ["--run", tmp_path, "--data", many_games, "--positions", 3000]
    with socket.create_server(("127.0.0.1", launch[0]["MASTER_PORT"])):
        with ranks(launch[:1], *flags):
            wait_until(lambda: [*tmp_path.glob("learners/.meeting*/invitation")])
        learn(launch[::-1], *flags)
    assert newest_step(tmp_path / "nets") > 0


def test_variables_that_make_no_sense_are_named(tmp_path):
    with ranks([as_torchrun(2)[0] | {"RANK": 2}], "--run", tmp_path) as (process,):
        assert "RANK is '2': it must be from 0 to 1" in process.communicate()[1]
        assert process.returncode == 2
