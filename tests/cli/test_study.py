"""Test suites and annotation, against python-chess."""

import gzip
import io

import chess.engine
import chess.pgn
import pytest
from program import DATA, ENGINE, STOCKFISH, needs_stockfish, report, shahmat

SUITES = DATA / "suites"
MATE_IN_TWO = "kbK5/pp6/1P6/8/8/8/8/R7 w - -"
GAME = """[Event "Café"]
[White "A"]
[Black "B"]
[Result "1-0"]

{Before.} 1. e4 e5 (1... c5 $1 {mine}) 2. Bc4 {[%clk 0:01:00] [%eval 9.99] quiet} Nc6
3. Qh5 Nf6 4. Qxf7# 1-0
"""


def by_python_chess(program, lines, nodes):
    solved = points = 0
    with chess.engine.SimpleEngine.popen_uci(str(program)) as engine:
        for line in lines:
            board, operations = chess.Board.from_epd(line)
            move = engine.play(board, chess.engine.Limit(nodes=nodes), game=object()).move
            solved += move in operations["bm"]
            worths = zip(
                operations.get("c9", "").split(), operations.get("c8", "").split(), strict=True
            )
            points += int(dict(worths).get(move.uci(), 0))
    return solved, points


@pytest.mark.skipif(not SUITES.exists(), reason="the outside test data is missing")
@pytest.mark.parametrize("name", ["ecmgcp.epd", "STS1-STS15_LAN_v3.epd"])
@pytest.mark.parametrize("is_ours", [True, pytest.param(False, marks=needs_stockfish)])
def test_counts_are_those_of_python_chess(name, is_ours, tmp_path):
    lines = (SUITES / name).read_text().splitlines()
    lines = lines[:: len(lines) // 60]
    (tmp_path / "some.epd").write_text("\n".join(lines))
    player = "builtin" if is_ours else f"uci:{STOCKFISH}"
    seen = report("suite", tmp_path / "some.epd", "--net", player, "--nodes", 2000, "--threads", 2)
    expected = by_python_chess(ENGINE if is_ours else STOCKFISH, lines, 2000)
    assert (seen["solved"], seen["points"] or 0) == expected and 0 < expected[0] < len(lines)


@pytest.mark.skipif(not SUITES.exists(), reason="the outside test data is missing")
def test_published_suites_are_read_whole():
    for name, count in {
        "bratko-kopec.epd": 24,
        "ecmgcp.epd": 183,
        "STS1-STS15_LAN_v3.epd": 1500,
    }.items():
        seen = report("suite", SUITES / name, "--nodes", 1)
        assert (seen["positions"], seen["skipped"]) == (count, 0)
    assert seen["most_points"] == 15000


def test_each_condition_counts_and_bad_lines_are_named(tmp_path):
    conditions = {
        "bm Ra6": True,
        "bm Ra2, a1a3": False,
        "am Ra6": False,
        "am Rxa7+ Ra2": True,
        "dm 2": True,
        "dm 1": False,
        "bm Ra2; dm 2": False,
    }
    lines = [
        f'{MATE_IN_TWO} 0 1 {text}; id "n; {i}"; c0 "1=1";' for i, text in enumerate(conditions)
    ]
    lines += ["# a remark", f"{MATE_IN_TWO} bm Qh8;", MATE_IN_TWO]
    suite = tmp_path / "mine.epd.gz"
    suite.write_bytes(gzip.compress("\r\n".join(lines).encode("utf-8-sig")))
    seen = report("suite", suite, "--nodes", 5000)
    assert [row["solved"] for row in seen["results"]] == list(conditions.values())
    assert (seen["skipped"], seen["points"]) == (2, None)
    done = shahmat("suite", suite, "--nodes", 5000)
    assert done.stdout.splitlines()[0] == "n; 1: played Ra6; best is Ra2 Ra3"
    assert (
        "solved 3 of 7" in done.stdout
        and "line 9" in done.stderr
        and "no bm, am or dm" in done.stderr
    )
    (tmp_path / "book.epd").write_text(MATE_IN_TWO)
    assert "no test positions" in shahmat("suite", tmp_path / "book.epd", status=2).stderr


def test_annotation_adds_its_review_and_loses_nothing(tmp_path):
    (tmp_path / "game.pgn").write_text(GAME, encoding="latin-1")
    text = shahmat("annotate", tmp_path / "game.pgn", "--threads", 2).stdout
    game = chess.pgn.read_game(io.StringIO(text))
    nodes = list(game.mainline())
    assert not game.errors and (game.headers["Event"], game.comment) == ("Café", "Before.")
    assert text.count("[Result") == 1 and [node.san() for node in nodes][-2:] == ["Nf6", "Qxf7#"]
    assert (nodes[0].variations[1].comment, nodes[0].variations[1].nags) == ("mine", {1})
    assert nodes[2].clock() == 60 and "quiet" in nodes[2].comment and "9.99" not in text
    assert [node.nags for node in nodes] == [set()] * 5 + [{chess.pgn.NAG_BLUNDER}, set()]
    assert nodes[5].eval().white() == chess.engine.Mate(1) and nodes[6].eval() is None
    assert all(abs(node.eval().white().score()) < 150 for node in nodes[:5])
    better = nodes[4].variations[1]
    assert f"Blunder. {better.san()} was best." in nodes[5].comment and better.variations
    assert shahmat("annotate", "-", "--threads", 1, stdin=text).stdout == text


def test_annotation_never_replaces_its_input_and_reports_bad_games(tmp_path):
    source = tmp_path / "games.pgn"
    source.write_text('[Event "a"]\n\n1. e5 *\n\n[Event "b"]\n\n1. e4 *\n')
    shahmat("annotate", source, "--out", source, status=2)
    done = shahmat("annotate", source, "--out", tmp_path / "out.pgn", status=1)
    assert "1 could not be read" in done.stderr and '"b"' in (tmp_path / "out.pgn").read_text()


def test_annotation_replaces_only_its_own(tmp_path):
    game, out = tmp_path / "game.pgn", tmp_path / "out.pgn"
    game.write_text('[Event "Mine"]\n\n1. e4 *\n')
    for _ in range(2):
        shahmat("annotate", game, "--out", out)
    shahmat("annotate", out, "--out", game, status=2)
    assert "eval" not in game.read_text() and "eval" in out.read_text()
