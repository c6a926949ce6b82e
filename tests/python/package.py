"""Makes the built package the one that these tests, and the Pythons that they start, import."""

import contextlib
import json
import os
import random
import subprocess
import sys

import chess
from program import BUILD, ROOT
from program import shahmat as program

sys.path.insert(0, str(BUILD / "python"))
os.environ["PYTHONPATH"] = os.pathsep.join([str(BUILD / "python"), str(ROOT / "tests/python")])

import shahmat  # noqa: E402

__all__ = ["shahmat"]

MODELS = ROOT / "tests/python/models.py"
TINY = f"{MODELS}:Tiny"
# Short games and few simulations, for a run of seconds.
QUICK = {
    "search.simulations": 4,
    "selfplay.max_plies": 24,
    "learner.batch": 64,
    "rating.time_share": 0,
    "window.held_out_share": 0.2,
}
QUICK_FLAGS = [word for pair in QUICK.items() for word in ("--set", "{}={}".format(*pair))]


def command(*arguments, status=0, stdin=""):
    words = [sys.executable, "-m", "shahmat", *map(str, arguments)]
    done = subprocess.run(words, input=stdin, capture_output=True, text=True, timeout=600)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@contextlib.contextmanager
def python(*arguments, variables=None):
    env = os.environ | {name: str(value) for name, value in (variables or {}).items()}
    words, pipe = [sys.executable, *map(str, arguments)], subprocess.PIPE
    with subprocess.Popen(words, stdout=pipe, stderr=pipe, text=True, env=env) as process:
        try:
            yield process
        finally:
            process.kill()


def random_boards(count, seed=1):
    """From all stages of random games, some of Chess960. Each has a legal move."""
    chance, boards = random.Random(seed), []
    while len(boards) < count:
        is_960 = len(boards) % 4 == 3
        board = chess.Board.from_chess960_pos(chance.randrange(960)) if is_960 else chess.Board()
        for _ in range(chance.randrange(160)):
            board.push(chance.choice(list(board.legal_moves)))
            if board.is_game_over():
                break
        else:
            boards.append(board)
    promoting = "r3k2r/1P4P1/8/3pP3/8/8/1p4p1/R3K2R {} KQkq {} 0 1"
    return [
        *boards,
        chess.Board(promoting.format("w", "d6")),
        chess.Board(promoting.format("b", "-")),
    ]


def line_of(board):
    return " ".join(
        ["fen", board.root().fen(), "moves", *(move.uci() for move in board.move_stack)]
    )


def programs_outputs(network, boards):
    lines = program("eval", "--net", network, stdin="\n".join(map(line_of, boards))).stdout
    return [json.loads(line) for line in lines.splitlines()]
