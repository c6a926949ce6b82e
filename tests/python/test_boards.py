"""Boards, evaluation and search, against python-chess and the program."""

import ast
import pickle
import signal
import subprocess
import sys

import chess
import pytest
from package import line_of, programs_outputs, python, random_boards, shahmat
from program import BUILD, ENGINE, ROOT

MATE_IN_TWO = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"
MATED = "R5k1/5ppp/8/8/8/8/8/6K1 b - - 0 1"


def test_a_board_agrees_with_python_chess():
    for theirs in random_boards(60):
        board = shahmat.Board(theirs)
        assert board.fen == theirs.fen()
        assert (board.white_to_move, board.in_check) == (theirs.turn, theirs.is_check())
        assert board.moves == [move.uci() for move in theirs.move_stack]
        sans = {move.uci(): theirs.san(move) for move in theirs.legal_moves}
        assert {move: board.san(move) for move in board.legal_moves} == sans
        assert pickle.loads(pickle.dumps(board)).moves == board.moves
        other = board.copy()
        for move, san in sans.items():
            other.push(san)
            assert other.fen != board.fen and other.pop() == move


def test_a_game_ends():
    board = shahmat.Board()
    for move in ("f3", "e7e5", "g4", "Qh4#"):
        assert (board.ending, board.result) == (None, "*")
        board.push(move)
    assert (board.ending, board.result, board.legal_moves) == ("checkmate", "0-1", [])
    assert "2. g4 Qh4# 0-1" in board.pgn()


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: shahmat.Board("8/8/8/8/8/8/8/8 w - - 0 1"), ValueError, "king"),
        (lambda: shahmat.Board(""), shahmat.InputError, "not a position"),
        (lambda: shahmat.Board().push("e2e5"), shahmat.InputError, "e2e5"),
        (lambda: shahmat.Board().pop(), IndexError, "no move"),
        (lambda: shahmat.Network("no such"), shahmat.InputError, "no such"),
        (lambda: shahmat.Network(3), TypeError, "not int"),
        (lambda: shahmat.Network().evaluate(["startpos", "x"]), ValueError, "position 1"),
        (lambda: shahmat.Network().evaluate([3]), TypeError, "not int"),
        (lambda: shahmat.Network(device="cuda:9").evaluate("startpos"), ValueError, "cuda:9"),
        (lambda: shahmat.search("builtin", MATED), shahmat.InputError, "no move"),
        (lambda: shahmat.search("builtin", "startpos", nodes=0), ValueError, "nodes must be"),
        (lambda: shahmat.match("builtin", "random", nodes=1, tc="1"), ValueError, "only one"),
        (lambda: shahmat.match("builtin", "random", seed="x"), TypeError, "seed cannot be 'x'"),
        (lambda: shahmat.Run("no such"), shahmat.InputError, "no such"),
    ],
)
def test_bad_input_is_named(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


@pytest.mark.parametrize(
    ("network", "precision", "bar"),
    [
        ("builtin", "auto", 0.02),
        ("builtin", "fp32", 1e-4),
        (ROOT / "tests/fixtures/format-1/mish.net", "fp32", 1e-4),
    ],
)
def test_outputs_are_those_of_eval(network, precision, bar):
    boards = [board for board in random_boards(30) if not board.chess960]
    seen = shahmat.Network(network, precision=precision).evaluate(boards)
    for ours, expected in zip(seen, programs_outputs(network, boards), strict=True):
        assert ours.wdl == pytest.approx(expected["wdl"], abs=bar)
        assert ours.policy == pytest.approx(expected["policy"], abs=bar)


def test_one_position_gives_one_result_in_its_own_notation():
    network = shahmat.Network()
    assert network.evaluate(MATED).wdl == (0, 0, 1) and network.evaluate([]) == []
    fen = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"
    assert "e1g1" in network.evaluate(fen).policy
    assert "e1h1" in network.evaluate(chess.Board(fen, chess960=True)).policy


def test_search_finds_a_mate_and_gives_lines():
    found = shahmat.search("builtin", MATE_IN_TWO, nodes=5000)
    assert (found.best_move, found.lines[0].mate, len(found.lines[0].moves)) == ("a1a6", 2, 3)
    found = shahmat.search("builtin", chess.Board(), nodes=800, lines=3)
    assert [bool(line.moves) for line in found.lines] == [True] * 3 + [False] * 17
    assert shahmat.search("builtin", "startpos", seconds=0.01).nodes > 0


def test_many_searches_are_each_the_engines():
    boards = [board for board in random_boards(12) if not board.chess960]
    found = shahmat.search("builtin", boards, nodes=300, threads=2)
    with subprocess.Popen(
        [ENGINE], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as engine:
        for board, result in zip(boards, found, strict=True):
            print(
                f"ucinewgame\nposition {line_of(board)}\ngo nodes 300",
                file=engine.stdin,
                flush=True,
            )
            answer = next(line for line in engine.stdout if line.startswith("bestmove"))
            assert answer.split()[1] == result.best_move


def test_a_match_is_the_commands(tmp_path):
    result = shahmat.match("builtin", "random", games=4, nodes=50, pgn=tmp_path / "games.pgn")
    assert (result.games, result.wins, result.elo) == (4, 4, float("inf"))
    assert result.elo_low < result.elo_high and result.report["pentanomial"] == [0, 0, 0, 0, 2]
    assert (tmp_path / "games.pgn").read_text().count("[Event ") == 4


def test_the_stub_is_that_of_the_extension():
    def names_in(body):
        kinds = ast.FunctionDef, ast.ClassDef
        return {each.name: each for each in body if isinstance(each, kinds)}

    def public(names):
        return {name for name in names if not name.startswith("_")}

    declared = names_in(ast.parse((ROOT / "python/shahmat/_core.pyi").read_text()).body)
    assert public(declared) == public(dir(shahmat._core))
    for name, each in declared.items():
        if isinstance(each, ast.ClassDef):
            assert public(names_in(each.body)) == public(dir(getattr(shahmat._core, name)))
    assert all(getattr(shahmat, name) for name in shahmat.__all__)
    assert f'version = "{shahmat.__version__}"' in (ROOT / "pyproject.toml").read_text()


def test_the_package_needs_no_torch():
    needed = subprocess.check_output(["ldd", *BUILD.glob("python/shahmat/_core*.so")], text=True)
    assert "libprotobuf" in needed and "torch" not in needed
    script = """
import sys
sys.modules["torch"] = sys.modules["numpy"] = sys.modules["chess"] = None
import shahmat
shahmat.Network().evaluate("startpos"), shahmat.search("builtin", "startpos")
print(shahmat.match("builtin", "random", games=2, nodes=20, device="cpu").games)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "2\n"


@pytest.mark.parametrize(
    "call",
    [
        'search("builtin", "startpos", seconds=1000)',
        'search("builtin", ["startpos"] * 100000, nodes=100000)',
        'match("builtin", "builtin,search=plain", games=100000)',
        'selfplay("builtin", sys.argv[1])',
    ],
)
def test_other_threads_run_meanwhile_and_ctrl_c_ends_it(call, tmp_path):
    script = f"""
import signal, sys, threading, shahmat
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(1, print, ["running"], dict(flush=True)).start()
try:
    shahmat.{call}
except KeyboardInterrupt:
    print(shahmat.search("builtin", "{MATE_IN_TWO}", nodes=5000).best_move)
"""
    with python("-c", script, tmp_path / "games") as process:
        assert process.stdout.readline() == "running\n"
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=100)[0] == "a1a6\n"
