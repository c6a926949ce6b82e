"""An engine for another system, which SHAHMAT_TEST_ENGINE starts, beside the native one."""

import json
import re
import shutil
import subprocess

import chess
import pytest
from program import BUILD, DATA, ENGINE, ROOT, SYZYGY, needs_tables, report, shahmat

NATIVE = BUILD / "bin/shahmat-engine"
POSITIONS = [
    chess.STARTING_FEN,
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 b - - 0 1",
]


def said(commands, *command):
    done = subprocess.run(command, input=commands, capture_output=True, timeout=600, check=True)
    return done.stdout.decode(errors="replace")


def outputs(engine, network):
    """Each move's prior, and the chances, as the engine prints them."""
    commands = "setoption name VerboseMoveStats value true\nsetoption name UCI_ShowWDL value true\n"
    commands += "".join(f"position fen {fen}\ngo nodes 1\n" for fen in POSITIONS)
    text = said(commands.encode(), engine, "--net", network)
    assert "ERROR" not in text
    priors = {
        (number, move): float(prior) / 100
        for number, search in enumerate(text.split("bestmove"))
        for move, prior in re.findall(r"info string ([a-h]\d\w+) .*?P: *([\d.]+)%", search)
    }
    chances = re.findall(r"depth 0 .*wdl (\d+) (\d+) (\d+)", text)
    return priors, [int(each) / 1000 for three in chances for each in three]


def test_it_is_another_engine():
    assert ENGINE != NATIVE, "start this by tests/cross/run"


def test_its_searches_have_the_same_signatures():
    expected = [value for key, value in report("bench", "signature").items() if "signature" in key]
    assert [int(word) for word in said(b"", ENGINE, "--signatures").split()] == expected
    assert len(set(expected)) == 4


@pytest.fixture(params=["builtin", "pieces", "maia-1500.pb.gz", "attention-dense.pb.gz"])
def network(request, tmp_path, many_games):
    if request.param == "pieces":
        flags = ["--config", "pieces-cpu", "--set", "rating.time_share=0", "--positions", 20000]
        shahmat("learn", "--run", tmp_path / "a run", "--data", many_games, *flags)
        return tmp_path / "a run"
    return request.param if request.param == "builtin" else DATA / "lc0" / request.param


def test_its_networks_give_the_same_outputs(network):
    (priors, chances), (native_priors, native_chances) = (
        outputs(engine, network) for engine in (ENGINE, NATIVE)
    )
    assert len(priors) == sum(chess.Board(fen).legal_moves.count() for fen in POSITIONS)
    assert len(chances) == 3 * len(POSITIONS)
    # One in the last digit that is printed.
    assert priors == pytest.approx(native_priors, abs=1.01e-3)
    assert chances == pytest.approx(native_chances, abs=1.01e-3)


@needs_tables
def test_it_reads_paths_in_any_script(tmp_path):
    folder = shutil.copytree(SYZYGY, tmp_path / "\u0634\u0627\u06be\u0645\u0627\u062a \u00e9")
    shutil.copy(ROOT / "nets/builtin.net", folder)
    commands = f"setoption name SyzygyPath value {folder}\r\n"
    commands += f"setoption name Network value {folder}/builtin.net\r\ngo nodes 9\r\n"
    text = said(commands.encode(), ENGINE)
    assert "up to 4 pieces" in text and "ERROR" not in text and "(none)" not in text


def test_bytes_that_are_no_text_are_an_error_and_not_the_end():
    commands = b"setoption name Network value \xe9\xff\nisready\nsetoption name SyzygyPath value "
    commands += b"\xe9\nposition fen \xe9\nsetoption name Network value builtin\n"
    text = said(commands + b"position startpos\ngo nodes 9\n", ENGINE)
    assert text.count("ERROR") == 3 and re.search(r"bestmove \w+", text)


def test_it_plays_a_hundred_games_with_no_fault():
    result = report("match", f"uci:{ENGINE}", f"uci:{NATIVE}", "--games", 100, "--nodes", 200)
    print(json.dumps(result))
    assert result["games"] == 100 and not result["forfeits"]
    assert 0.35 < result["score"] < 0.65


@pytest.mark.parametrize(
    ("cpu", "plays"), [("Nehalem", True), ("Westmere", True), ("Conroe", False)]
)
def test_the_native_one_plays_without_avx2_or_says_why_not(cpu, plays):
    command = ["qemu-x86_64", "-cpu", cpu, NATIVE]
    done = subprocess.run(command, input="go nodes 99\n", capture_output=True, text=True)
    assert done.returncode == (0 if plays else 1)
    assert "bestmove" in done.stdout if plays else "needs a CPU with SSE4.2" in done.stderr
