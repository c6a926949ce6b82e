import contextlib
import random
import shutil
import signal
import subprocess
import time

import pytest
from program import (
    ROOT,
    SHAHMAT,
    newest,
    newest_step,
    report,
    series,
    settings,
    shahmat,
    started,
    wait_until,
)

OFTEN = settings("run.checkpoint_seconds=0.05", "search.simulations=8")


@pytest.mark.slow
def test_kills_at_any_moment_lose_nothing_published(tmp_path):
    command = ["train", "--run", tmp_path, *OFTEN, "--threads", 2]
    delays = random.Random(1)
    shards, step = {}, 0
    for _ in range(6):
        with started(*command) as process:
            wait_until(lambda step=step: newest_step(tmp_path / "checkpoints") > step)
            time.sleep(delays.random() / 4)
            process.kill()
            assert not step or f"at step {step}:" in process.stderr.read()
        step = newest_step(tmp_path / "checkpoints")
        now = {file: file.read_bytes() for file in tmp_path.glob("games/*/*/*.games")}
        assert shards.items() <= now.items()
        shards = now
    check = report("data", "check", tmp_path)
    assert check["duplicate_games"] == 0
    status = report("status", "--run", tmp_path)
    assert not status["learner"]["alive"]
    assert len(list((tmp_path / "config").iterdir())) == 1


@pytest.mark.slow
def test_a_killed_learner_ends_with_the_same_network(many_games, tmp_path):
    def command(name):
        return [
            "learn",
            "--run",
            tmp_path / name,
            "--data",
            many_games,
            *OFTEN,
            "--positions",
            100_000,
            "--seed",
            3,
            "--threads",
            1,
        ]

    shahmat(*command("straight"))
    with started(*command("killed")):
        wait_until(lambda: newest_step(tmp_path / "killed/checkpoints") >= 20)
    assert "resuming" in shahmat(*command("killed")).stderr
    networks = [newest(tmp_path / name / "nets").read_bytes() for name in ("straight", "killed")]
    assert networks[0] == networks[1]
    assert len(list((tmp_path / "killed/logs").iterdir())) == 2


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_saves_first_and_a_second_learner_is_refused(tmp_path, stop):
    with started("train", "--run", tmp_path, *settings("run.checkpoint_seconds=1000")) as process:
        wait_until(lambda: newest_step(tmp_path / "nets") > 0)
        assert "already has a learner" in shahmat("learn", "--run", tmp_path, status=2).stderr
        status = report("status", "--run", tmp_path)
        assert status["learner"]["alive"] and len(status["workers"]) == 1
        process.send_signal(stop)
        assert "Saved and stopped" in process.communicate()[0]
        assert process.returncode == 0
    status = report("status", "--run", tmp_path)
    steps = status["steps"]
    if stop == signal.SIGINT:
        assert status["ratings"]["networks"][-1]["step"] == steps
    assert steps == newest_step(tmp_path / "checkpoints") == newest_step(tmp_path / "nets") > 0


@pytest.mark.slow
def test_a_budget_is_the_runs_total(tmp_path):
    train = ["train", "--run", tmp_path]
    shahmat(*train, "--positions", 5000, *settings("learner.batch=100", "learner.reuse=2"))
    assert "is finished" in shahmat(*train, "--positions", 5000).stderr
    assert newest_step(tmp_path / "nets") == 100
    assert "run.positions from 5000 to 8000" in shahmat(*train, "--positions", "8e3").stderr
    assert newest_step(tmp_path / "nets") == 160
    refusal = shahmat(*train, *settings("network.width=64"), status=2).stderr
    assert "cannot become a sparse 64 (network.width from" in refusal
    assert len(list((tmp_path / "config").iterdir())) == 2
    assert report("status", "--run", tmp_path)["finished"]


@pytest.mark.slow
def test_damaged_files_are_named_and_passed_over(tmp_path):
    shahmat("train", "--run", tmp_path, *OFTEN, "--positions", 15_000)
    damaged = [
        min(tmp_path.glob("games/*/*/*")),
        newest(tmp_path / "nets"),
        newest(tmp_path / "checkpoints"),
    ]
    for file in damaged:
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    check = shahmat("data", "check", tmp_path, status=1).stdout
    assert all(str(file) in check for file in damaged)
    assert str(damaged[1]) in shahmat("eval", "--net", tmp_path, stdin="startpos\n").stderr
    done = shahmat("train", "--run", tmp_path, "--positions", 20_000)
    assert str(damaged[0]) in done.stderr and str(damaged[2]) in done.stderr
    assert report("status", "--run", tmp_path)["damaged_shards"] == 1


@pytest.mark.slow
def test_the_disk_cap_keeps_the_window(tmp_path):
    small = settings("run.disk_gb=0.001", "window.initial=5000", "window.growth=0")
    shahmat("train", "--run", tmp_path, *OFTEN, *small, "--positions", 40_000)
    kept = report("data", "check", tmp_path)["positions"]
    assert series(tmp_path, "run/window")[-1] <= kept < 30_000
    assert not (tmp_path / "games/000001/000000/000000000.games").exists()


def on_a_small_disk(folder, script):
    private = ["unshare", "--mount", "--map-root-user", "sh", "-c"]
    mount = 'mount -t tmpfs -o size=200m none "$1"'
    if subprocess.run([*private, mount, "sh", folder], capture_output=True).returncode != 0:
        pytest.skip("cannot mount a small file system here")
    command = [*private, f'{mount}; cd "$1"; {script}', "sh", folder, SHAHMAT]
    return subprocess.run(command, capture_output=True, text=True, timeout=600)


@pytest.mark.slow
@pytest.mark.parametrize(("left", "words"), [(60, "saved and stopped at step"), (0, "the disk is")])
def test_a_disk_that_fills_stops_the_run_and_it_goes_on_after(tmp_path, left, words):
    done = on_a_small_disk(
        tmp_path,
        f""""$2" train --run run --set run.checkpoint_seconds=1000 &
        until [ "$(ls run/nets 2>/dev/null | wc -l)" -gt 1 ]; do sleep 0.1; done
        head -c $(($(df -B1 --output=avail . | tail -n 1) - {left << 20})) /dev/zero >filler
        wait $!; echo "first: $?"
        "$2" selfplay --net builtin --out games; echo "worker: $?"
        rm filler; "$2" train --run run --positions 30000 && "$2" data check run""",
    )
    assert words in done.stderr and "first: 1" in done.stdout and "worker: 1" in done.stdout
    assert done.returncode == 0 and "Finished" in done.stdout + done.stderr


@pytest.mark.slow
def test_a_closed_pipe_saves_first(tmp_path):
    with started("train", "--run", tmp_path, *settings("run.checkpoint_seconds=1000")) as process:
        wait_until(lambda: newest_step(tmp_path / "nets") > 0)
        process.stderr.close()
        assert "Saved and stopped" in process.stdout.read()
    assert newest_step(tmp_path / "checkpoints") == newest_step(tmp_path / "nets")


@pytest.mark.slow
def test_a_hangup_under_nohup_changes_nothing(tmp_path):
    command = ["nohup", SHAHMAT, "train", "--run", tmp_path, "--positions", "40000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        wait_until(lambda: newest_step(tmp_path / "nets") >= 0)
        process.send_signal(signal.SIGHUP)
        assert "Finished" in process.communicate(timeout=300)[0]


@pytest.mark.slow
def test_games_under_way_are_played_on(tmp_path):
    train = ["train", "--run", tmp_path, "--threads", 2, *settings("rating.time_share=0")]
    shahmat(*train, "--positions", 5000)
    assert "playing on 2 games" in shahmat(*train, "--positions", 30_000).stderr
    assert report("data", "check", tmp_path)["duplicate_games"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("roles", [["train"], ["learn", "selfplay", "rate"]], ids=["one", "apart"])
def test_a_run_that_is_moved_in_use_stops_and_goes_on_from_there(tmp_path, roles):
    run, moved = tmp_path / "run", tmp_path / "moved"
    with contextlib.ExitStack() as stack:
        commands = [[role, *(["--follow", "--games", 2] * (role == "rate"))] for role in roles]
        processes = [
            stack.enter_context(started(*command, "--run", run, "--threads", 1))
            for command in commands
        ]
        wait_until(lambda: newest_step(run / "nets") > 0 and any(run.glob("ratings/games/*")))
        run.rename(moved)
        for process in processes:
            assert "moved or deleted" in process.communicate(timeout=120)[1]
            assert process.returncode == 1
    assert not run.exists()
    assert "Finished" in shahmat("train", "--run", moved, "--positions", 100_000).stdout


def test_settings_that_are_cut_or_lost_are_not_taken_for_the_defaults(trained, tmp_path):
    run = shutil.copytree(trained[0], tmp_path / "run", ignore=shutil.ignore_patterns("games"))
    config = newest(run / "config")
    whole = config.read_text()
    for text, status, words in [
        ("", 2, "damaged"),
        (whole[: whole.index("[run]")], 2, "damaged"),
        (whole + "later = 1\n", 1, "a later release"),
    ]:
        config.write_text(text)
        for command in ("train", "status", "rate"):
            error = shahmat(command, "--run", run, status=status).stderr
            assert words in error and str(config) in error
    config.unlink()
    assert "no settings" in shahmat("train", "--run", run, status=2).stderr


def test_the_roles_work_as_separate_processes_in_any_order(tmp_path):
    with started("selfplay", "--run", tmp_path, "--threads", 1) as worker:
        assert any("waiting for a learner" in line for line in worker.stderr)
        shahmat("learn", "--run", tmp_path, "--positions", 10_000, "--threads", 1)
        assert worker.wait(timeout=120) == 0
    assert report("status", "--run", tmp_path)["positions"] >= 10_000


def test_a_checkpoint_of_version_2_goes_on_and_is_refused_if_cut_short(many_games, tmp_path):
    run = shutil.copytree(ROOT / "tests/fixtures/format-2/transformer-run", tmp_path / "run")
    (checkpoint,) = (run / "checkpoints").iterdir()
    whole = checkpoint.read_bytes()
    # Within its last network, and just before that one.
    for length in (len(whole) - 1, whole.rindex(b"shahmat network") - 5):
        checkpoint.write_bytes(whole[:length])
        assert "cut short" in shahmat("data", "check", run, status=1).stdout
    checkpoint.write_bytes(whole)
    said = shahmat("learn", "--run", run, "--data", many_games, "--positions", 3000).stderr
    assert f"at step {int(checkpoint.stem.split('-')[1])}: transformer 2x4" in said


def test_a_run_stored_in_format_1_goes_on(tmp_path):
    run = shutil.copytree(ROOT / "tests/fixtures/format-1/run", tmp_path / "run")
    check = report("data", "check", run)
    assert (check["games"], check["positions"]) == (255, 4034)
    assert (
        "at step 21:" in shahmat("learn", "--run", run, "--data", run, "--positions", 3000).stderr
    )
    assert report("status", "--run", run)["damaged_shards"] == 0
