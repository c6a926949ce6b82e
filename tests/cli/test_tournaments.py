"""Matches of more than two players, and tables from PGN."""

import csv
import signal
from collections import Counter

import pytest
from program import ROOT, read_games, report, shahmat, started, wait_until

PLAYERS = ["builtin,nodes=2", "random", "builtin,nodes=200", "builtin,nodes=16"]
QUICK = ["--games", 10, "--max-moves", 80, "--threads", 2]


def points_in(games):
    points = Counter()
    for game in games:
        white, black = game.headers["White"], game.headers["Black"]
        share = {"1-0": 1, "0-1": 0, "1/2-1/2": 0.5}[game.headers["Result"]]
        points.update({(white, black): share, (black, white): 1 - share})
    return points


def test_a_round_robin_is_its_matches_and_its_pgn_gives_the_same_table(tmp_path, journals):
    pgn, sheet = tmp_path / "games.pgn", tmp_path / "table.csv"
    table = report("match", *PLAYERS, *QUICK, "--pgn", pgn, "--csv", sheet)
    rows = table["players"]
    assert [row["name"] for row in rows] == [PLAYERS[i] for i in (2, 3, 0, 1)]
    assert sum(row["elo"] for row in rows) == pytest.approx(0, abs=1e-6)
    points = points_in(read_games(pgn))
    for row, line in zip(rows, csv.DictReader(sheet.open()), strict=True):
        assert (line["name"], int(line["games"])) == (row["name"], 30)
        for other, met in zip(rows, row["against"], strict=True):
            if other is not row:
                expected = points[row["name"], other["name"]] / 10
                assert met["score"] == float(line[other["name"]]) == pytest.approx(expected)
    alone = report("match", PLAYERS[2], PLAYERS[3], *QUICK)
    assert alone["wins"] == rows[0]["against"][1]["wins"]
    assert report("match", "--results", pgn) == table and not list(journals.iterdir())
    assert "builtin,nodes=200" in shahmat("match", "--results", pgn).stdout.splitlines()[1]


def test_in_a_gauntlet_only_the_first_meets_the_others():
    rows = report("match", *PLAYERS, *QUICK, "--gauntlet")["players"]
    assert {row["name"]: row["games"] for row in rows} == dict.fromkeys(PLAYERS, 10) | {
        PLAYERS[0]: 30
    }


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_tournament_resumes_and_has_each_game_once(number, tmp_path):
    players = [f"builtin,nodes={nodes}" for nodes in (300, 400, 500)]
    command = ["match", *players, "--games", 20, "--max-moves", 40, "--threads", 1, "--pgn"]
    pgn = tmp_path / "games.pgn"
    with started(*command, pgn) as process:
        wait_until(lambda: pgn.exists() and pgn.read_text().count("[Event ") > 22, pause=0.005)
        process.send_signal(number)
        assert process.wait() != 0
    resumed = shahmat(*command, pgn)
    assert "resuming after" in resumed.stderr and not list(tmp_path.glob("games.*.pgn"))
    assert resumed.stdout == shahmat(*command, tmp_path / "whole.pgn").stdout
    moves = [
        [str(game.mainline_moves()).count("{") for game in read_games(tmp_path / name)]
        for name in ("games.pgn", "whole.pgn")
    ]
    assert moves[0] == moves[1] and len(moves[0]) == 60


def test_others_games_are_rated_in_groups_and_names_stay_text(tmp_path):
    games = [
        ("=A1", 'B "b", Jr', "1-0"),
        ('B "b", Jr', "=A1", "1/2-1/2"),
        ("C", "D", "0-1"),
        ("C", "?", "1-0"),
        ("C", "D", "*"),
    ]
    (tmp_path / "club.pgn").write_text(
        "".join(
            f'[White "{w}"]\n[Black "{b}"]\n[Result "{r}"]\n\n1. e4 {r}\n\n' for w, b, r in games
        )
    )
    done = shahmat("match", "--results", tmp_path / "club.pgn", "--csv", "-")
    assert "left out 2 games" in done.stderr
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert [(row["name"], row["group"]) for row in rows] == [
        ("'=A1", "1"),
        ('B "b", Jr', "1"),
        ("D", "2"),
        ("C", "2"),
    ]
    assert rows[2]["elo_high"] == rows[3]["elo_low"] == "" and float(rows[2]["elo"]) > 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["builtin"], "two players or more"),
        (["builtin", "random", "builtin"], "entered twice"),
        (["builtin", "random", "builtin,nodes=2", "--sprt", "0,5"], "two players"),
        (["builtin", "random", "builtin,depth=2"], "not 'depth'"),
        (["builtin", "random", "--csv", ROOT / "README.md"], "README.md"),
        (["--results", ROOT / "CHANGELOG.md"], "no games"),
        (["--results", "no such.pgn"], "no such.pgn"),
    ],
)
def test_bad_input_is_refused_before_any_game(words, cause, tmp_path):
    pgn = [] if "--results" in words else ["--pgn", tmp_path / "a.pgn"]
    assert cause in shahmat("match", *words, *pgn, status=2).stderr
    assert not (tmp_path / "a.pgn").exists()


def test_games_that_a_file_repeats_count_once(tmp_path):
    pgn = tmp_path / "games.pgn"
    report("match", "builtin", "builtin,nodes=2", "--nodes", 8, "--games", 6, "--pgn", pgn)
    once = report("match", "--results", pgn)
    pgn.write_text(2 * pgn.read_text())
    assert report("match", "--results", pgn) == once


def test_the_table_does_not_replace_the_games(tmp_path):
    flags = ["--csv", tmp_path / "same", "--pgn", f"{tmp_path}/./same"]
    assert "same file" in shahmat("match", "builtin", "random", *flags, status=2).stderr
