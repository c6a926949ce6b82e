"""Runs the built programs as a user would."""

import contextlib
import ctypes.util
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import chess.pgn
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SHAHMAT_BUILD", ROOT / "build"))
SHAHMAT = BUILD / "bin/shahmat"
ENGINE = Path(os.environ.get("SHAHMAT_TEST_ENGINE", BUILD / "bin/shahmat-engine"))
DATA = Path(os.environ.get("SHAHMAT_TEST_DATA", ROOT / "../shared/data"))
TINY_RESNET = ["--config", "resnet-tiny"]
STOCKFISH = shutil.which("stockfish", path=os.environ["PATH"] + ":/usr/games")
needs_stockfish = pytest.mark.skipif(not STOCKFISH, reason="Stockfish is not installed")
SYZYGY = DATA / "syzygy"
needs_tables = pytest.mark.skipif(not SYZYGY.exists(), reason=f"{SYZYGY} is absent")
needs_fathom = pytest.mark.skipif(not ctypes.util.find_library("fathom"), reason="no Fathom")

# The same tests run on a machine with a GPU.
os.environ["CUDA_VISIBLE_DEVICES"] = ""


def shahmat(*arguments, status=0, stdin=""):
    command = [SHAHMAT, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=600)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def report(*arguments, **options):
    return json.loads(shahmat(*arguments, "--json", **options).stdout)


@contextlib.contextmanager
def started(*arguments, variables=None):
    # Under nohup the program would ignore a test's hangup.
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    command = [SHAHMAT, *map(str, arguments)]
    env = os.environ | {name: str(value) for name, value in (variables or {}).items()}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, env=env) as process:
        try:
            yield process
        finally:
            process.kill()


def settings(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


def wait_until(condition, seconds=120, pause=0.02):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)


def newest(directory):
    return max(directory.glob("[0-9]*"), default=None)


def newest_step(directory):
    path = newest(directory)
    return int(path.stem.split("-")[1]) if path else -1


def metrics(run):
    files = sorted((run / "metrics").glob("*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def series(run, name):
    return [line[name] for line in metrics(run) if name in line]


def read_games(path):
    with open(path) as file:
        return list(iter(lambda: chess.pgn.read_game(file), None))


def outputs_of(network):
    return json.loads(shahmat("eval", "--net", network, stdin="startpos moves e2e4 d7d5").stdout)


def assert_same_outputs(first, second):
    seen, expected = outputs_of(first), outputs_of(second)
    assert seen["wdl"] == pytest.approx(expected["wdl"], abs=1e-3)
    assert seen["policy"] == pytest.approx(expected["policy"], abs=1e-3)


def as_srun(size):
    shared = {"SLURM_STEP_NUM_TASKS": size, "SLURM_STEP_NUM_NODES": 1, "SLURM_JOB_ID": 7}
    return [shared | {"SLURM_PROCID": rank, "SLURM_LOCALID": rank} for rank in range(size)]


@contextlib.contextmanager
def ranks(launch, *flags):
    with contextlib.ExitStack() as stack:
        command = ["learn", "--threads", 1, "--seed", 1, *flags]
        yield [stack.enter_context(started(*command, variables=each)) for each in launch]
