"""PGN in, and PGN, JSON and shards out, with python-chess and pgn-extract as referees."""

import gzip
import io
import json
import os
import random
import shutil
import subprocess
import sys

import chess
import chess.pgn
import pytest
import zstandard
from program import DATA, ROOT, SHAHMAT, report, series, settings, shahmat

PGN_EXTRACT = shutil.which("pgn-extract", path=os.environ["PATH"] + ":/usr/games")


def facts(text):
    """Of each game of chess: where it starts, its moves and its result."""
    stream = io.StringIO(text.removeprefix("\ufeff"))
    games = iter(lambda: chess.pgn.read_game(stream), None)
    return [
        (game.board().shredder_fen(), game.end().board().shredder_fen(), game.headers["Result"])
        + tuple(node.san() for node in game.mainline())
        for game in games
        if game.board().uci_variant == "chess" and not game.errors
    ]


def exported(path, kind="pgn"):
    return shahmat("data", "export", path, "--format", kind).stdout


def random_game(seed):
    chance = random.Random(seed)
    board = chess.Board.from_chess960_pos(seed) if seed % 4 == 0 else chess.Board()
    node = game = chess.pgn.Game.from_board(board)
    for _ in range(chance.randrange(200)):
        if not (moves := list(board.legal_moves)):
            break
        parent, node = node, node.add_variation(chance.choice(moves))
        if chance.random() < 0.1:
            parent.add_variation(chance.choice(moves), comment="1-0 ( [é", nags=[2])
            node.set_clock(61)
        board.push(node.move)
    game.headers["White"] = "Réti [1]"
    game.headers["Round"] = str(seed)
    made_up = chance.choice(["1-0", "0-1", "1/2-1/2", "*"])
    game.headers["Result"] = board.result() if board.is_game_over() else made_up
    return game.accept(chess.pgn.StringExporter())


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Games as python-chess writes them, and the shards made from them."""
    folder = tmp_path_factory.mktemp("pgn")
    text = "\n\n".join(map(random_game, range(40)))
    shahmat("data", "import", "-", "--out", folder, stdin=text)
    return text, folder


@pytest.mark.skipif(not (DATA / "pgn").exists(), reason="the outside test data is absent")
def test_other_programs_files_give_the_games_that_python_chess_reads(tmp_path):
    files = sorted((DATA / "pgn").iterdir())
    done = shahmat("data", "import", *files, "--out", tmp_path, "--json")
    assert facts(exported(tmp_path)) == [game for f in files for game in facts(f.read_text())]
    assert json.loads(done.stdout)["skipped_games"] == 2
    assert "line 1: skipped game 1: its variant is 'Antichess'" in done.stderr


@pytest.mark.slow
def test_a_directory_of_files_saved_in_every_way(written, tmp_path):
    text, folder = written
    plain = text.encode()
    skippable = b"\x50\x2a\x4d\x18\4\0\0\0four"
    forms = {
        "a.PGN": text.replace("\n", "\r\n").encode("utf-8-sig"),
        "b.pgn": text.encode("utf-16"),
        "c.txt": text.encode("latin-1"),
        "d.pgn.gz": gzip.compress(plain),
        "e.pgn.zst": skippable + zstandard.compress(plain[:999]) + zstandard.compress(plain[999:]),
    }
    for name, content in (forms | {"README": b"Games."}).items():
        (tmp_path / name).write_bytes(content)
    counts = report("data", "import", tmp_path, "--out", tmp_path / "out")
    assert (counts["skipped"], counts["duplicates"]) == (0, 40 * (len(forms) - 1))
    assert facts(exported(folder)) == facts(text)
    assert exported(tmp_path / "out") == exported(folder)


def test_a_pipe_that_breaks_off_keeps_the_games_before(written, tmp_path):
    text = "\n\n".join(written[0].replace("Réti", str(copy)) for copy in range(8))
    packed = zstandard.compress(text.encode())[:-3]
    command = [SHAHMAT, "data", "import", "-", "--out", tmp_path]
    done = subprocess.run(command, input=packed, capture_output=True)
    assert done.returncode == 1 and b"standard input: its zstd data is cut short" in done.stderr
    assert 40 < report("data", "check", tmp_path)["games"] < 320


@pytest.mark.slow
@pytest.mark.skipif(not PGN_EXTRACT, reason="pgn-extract is not installed")
def test_pgn_extract_reads_the_export_back(written, many_games):
    for folder, count in ((written[1], 40), (min(many_games.rglob("*.games")), None)):
        text = exported(folder)
        done = subprocess.run([PGN_EXTRACT, "-s"], input=text, capture_output=True, text=True)
        # It corrects the results that python-chess was told to make up.
        again, first = ([game[:2] + game[3:] for game in facts(t)] for t in (done.stdout, text))
        assert again == first and len(first) == (count or text.count("[Event "))


def test_filters(tmp_path):
    rows = [(2100, "180+2", "e4 e5"), (1500, "600+0", "d4"), ("?", "-", "c4 c5 g3")]
    text = "".join(
        f'[WhiteElo "2400"]\n[BlackElo "{elo}"]\n[TimeControl "{clock}"]\n\n{moves} 1-0\n\n'
        for elo, clock, moves in rows
    )
    for flags, firsts in {
        "--min-rating 2.1e3": ["e4"],
        "--max-rating 2_000": ["d4"],
        "--min-seconds 261": ["d4", "c4"],
        "--max-seconds 600 --min-plies 2": ["e4"],
        "--max-plies 2": ["e4", "d4"],
    }.items():
        out = tmp_path / flags
        counts = report("data", "import", "-", "--out", out, *flags.split(), stdin=text)
        assert [game[3] for game in facts(exported(out))] == firsts
        assert counts["filtered"] == 3 - len(firsts)
    none = ["data", "import", "-", "--out", tmp_path / "none", "--min-plies", 9]
    assert "3 filtered out" in shahmat(*none, stdin=text, status=2).stderr
    assert not (tmp_path / "none").exists()


@pytest.mark.slow
def test_json_lines_and_the_python_example_tell_the_same(written, many_games, tmp_path):
    schema = ["--proto_path", ROOT / "records/file", "games.proto"]
    subprocess.run(["protoc", "--python_out", tmp_path, *schema], check=True)
    sys.path[:0] = [str(tmp_path), str(ROOT / "examples")]
    import read_games

    for path in (written[1], min(many_games.rglob("*.games"))):
        lines = [json.loads(line) for line in exported(path, "json").splitlines()]
        assert [line["result"] for line in lines] == [game[2] for game in facts(exported(path))]
        for line, game in zip(lines[:12], read_games.read_games(path), strict=False):
            board = chess.Board(line["fen"], chess960=line["chess960"])
            plies = (line["moves"], line["targets"], game.moves, read_games.policies(game))
            for move, target, number, policy in zip(*plies, strict=True):
                legal = {move.uci() for move in board.legal_moves}
                assert set(target["policy"]) == legal or not (policy or target["train"])
                assert board.uci(board.parse_uci(move), chess960=True) == read_games.move_text(
                    number
                )
                if line["from_zero"]:
                    assert sorted(target["policy"].values()) == pytest.approx(
                        sorted(policy), rel=1e-3
                    )
                else:
                    assert target["policy"][move] > 0.99 and target["wdl"] is None and not policy
                board.push_uci(move)
    example = [sys.executable, ROOT / "examples/read_games.py", written[1]]
    printed = subprocess.check_output(example, env={"PYTHONPATH": tmp_path}, text=True)
    assert [line.split()[0] for line in printed.splitlines()] == [g[2] for g in facts(written[0])]


@pytest.mark.slow
def test_a_network_learns_from_pgn_and_stays_marked_in_self_play(many_games, tmp_path):
    shahmat("data", "import", "-", "--out", tmp_path / "games", stdin=exported(many_games))
    learn = ["learn", "--run", tmp_path / "taught", "--data", tmp_path / "games", "--seed", 1]
    done = shahmat(*learn, *settings("window.held_out_share=0.1"))
    accuracy = series(tmp_path / "taught", "held_out/move_accuracy")
    assert accuracy[0] < 0.15 < 0.2 < accuracy[-1] < 0.6 and "move accuracy" in done.stdout

    shahmat("train", "--run", tmp_path / "on", "--init", tmp_path / "taught", "--positions", 3000)
    assert not report("net", "info", tmp_path / "on")["from_zero"]
    assert '"from_zero":true' not in exported(tmp_path / "on", "json")


@pytest.mark.slow
def test_games_without_a_result_teach_no_value_and_stay_out_of_v6(tmp_path):
    stored = ROOT / "tests/fixtures/format-2/no-result.games"
    assert [game[2:] for game in facts(exported(stored))] == [("*", "e4", "e5"), ("1-0", "d4")]
    done = shahmat("data", "export", stored, "--format", "v6", "--out", tmp_path / "a.v6")
    assert "exported 1 games; left out 1" in done.stderr

    text = "".join(f'[Round "{number}"] 1. e4 e5 *\n' for number in range(500))
    shahmat("data", "import", "-", "--out", tmp_path / "games", stdin=text)
    learn = ["learn", "--run", tmp_path / "run", "--data", tmp_path / "games"]
    assert "no move accuracy" in shahmat(*learn, *settings("window.held_out_share=0")).stdout
    assert set(series(tmp_path / "run", "train/value_loss")) == {0}
