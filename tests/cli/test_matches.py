import io
import json
import re
import shutil
import signal

import chess.pgn
import pytest
from program import (
    ENGINE,
    ROOT,
    STOCKFISH,
    needs_stockfish,
    read_games,
    report,
    shahmat,
    started,
    wait_until,
)


def moves_by_round(pgn):
    games = [(int(game.headers["Round"]), [*game.mainline_moves()]) for game in read_games(pgn)]
    return sorted(games, key=lambda game: game[0])


def games_in(pgn):
    return pgn.read_text().count("[Event ") if pgn.exists() else 0


def test_a_killed_match_resumes_with_no_game_lost_or_repeated(tmp_path, journals):
    match = ["match", "builtin,nodes=100", "builtin,nodes=30", "--games", 61, "--pgn"]
    straight, broken = tmp_path / "straight.pgn", tmp_path / "it's broken.pgn"
    expected = report(*match, straight)

    for stop in (signal.SIGKILL, signal.SIGINT):
        before = games_in(broken)
        with started(*match, broken, "--threads", 1) as process:
            wait_until(lambda before=before: games_in(broken) >= before + 4)
            process.send_signal(stop)
            process.wait()
    # As a kill in the middle of a write would leave them.
    broken.write_bytes(broken.read_bytes()[:-100])
    (journal,) = journals.glob("*")
    journal.write_bytes(journal.read_bytes() + b'{"number":5')

    done = shahmat(*match, broken, "--json")
    assert "resuming after" in done.stderr
    assert json.loads(done.stdout) == expected
    assert moves_by_round(broken) == moves_by_round(straight)
    assert not journal.exists()


def test_a_journal_of_format_1_resumes(journals):
    shutil.copytree(ROOT / "tests/fixtures/format-1/matches", journals)
    done = shahmat("match", "random", "random", "--games", 200, "--json")
    assert "resuming after 2 games" in done.stderr
    assert json.loads(done.stdout)["games"] == 200


def test_an_sprt_ends_when_it_is_decided():
    result = report("match", "builtin", "random", "--nodes", 10, "--sprt", "0,50")
    sprt = result["sprt"]
    assert sprt["verdict"] == "H1" and sprt["llr"] >= sprt["upper_bound"] and result["games"] < 100


@pytest.mark.slow
@pytest.mark.parametrize("threads", [1, 3])
def test_repeated_games_are_no_evidence(tmp_path, threads):
    book, pgn = tmp_path / "book.pgn", tmp_path / "games.pgn"
    book.write_text("1. e4 e5 *\n1. d4 d5 2. Nf3 *\n1. e4 e5 *\n1. Nf3 d5 2. d4 *\n1. c4 *\n")
    match = ["match", "builtin,nodes=8", "builtin,nodes=2", "--book", book, "--threads", threads]
    once = report(*match, "--games", 6)
    assert (once["games"], once["duplicates"], once["exhausted"]) == (6, 0, False)

    result = report(*match, "--sprt", "0,20", "--pgn", pgn)
    assert result["sprt"]["verdict"] == "undecided" and games_in(pgn) == 6
    assert result | {"sprt": None} == once | {"duplicates": 20, "exhausted": True}
    assert "run out of different games" in shahmat(*match, "--games", 7).stdout


def interrupt(pgn, *match):
    before = games_in(pgn)
    with started(*match, "--pgn", pgn, "--threads", 1) as process:
        wait_until(lambda: games_in(pgn) >= before + 4)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 1


@pytest.mark.slow
def test_repeats_are_known_after_resuming(tmp_path, journals):
    book, pgn = tmp_path / "book.pgn", tmp_path / "games.pgn"
    book.write_text("".join(f"1. {file}3 *\n1. {file}4 *\n" for file in "abcdefgh"))
    match = ["match", "builtin,nodes=100", "builtin,nodes=30", "--book", book, "--games", 99]
    interrupt(pgn, *match)
    # An earlier release counted repeats, and so its journals hold them.
    (journal,) = journals.glob("*")
    first = json.loads(journal.read_text().splitlines()[1])
    journal.write_text(journal.read_text() + json.dumps(first | {"number": 16}) + "\n")

    done = shahmat(*match, "--pgn", pgn, "--json")
    result = json.loads(done.stdout)
    assert "resuming after" in done.stderr
    assert (result["games"], sum(result["pentanomial"]), games_in(pgn)) == (32, 16, 32)
    assert result["exhausted"]


@pytest.mark.slow
@pytest.mark.parametrize("change", ["network", "engine's network", "flag", "restart"])
def test_a_match_that_begins_anew_keeps_its_games_apart(tmp_path, journals, change):
    network, pgn = tmp_path / "my.net", tmp_path / "games.pgn"
    shutil.copy(ROOT / "nets/builtin.net", network)
    player = f"uci:{ENGINE},Network={network}" if change == "engine's network" else network
    match = ["match", player, "builtin", "--nodes", 50, "--games", 30]
    interrupt(pgn, *match)
    old = pgn.read_text()
    if "network" in change:
        shutil.copy(ROOT / "tests/fixtures/format-1/attacks-3.net", network)
    more = {"flag": ["--seed", 2], "restart": ["--restart"]}.get(change, [])

    said = shahmat(*match, "--pgn", pgn, *more).stderr
    cause = "the book or a flag" if change == "flag" else player
    assert change == "restart" or f"beginning anew: {cause} has changed" in said
    assert "games.1.pgn" in said and (tmp_path / "games.1.pgn").read_text() == old
    assert [number for number, _ in moves_by_round(pgn)] == [*range(1, 31)]

    if change == "flag":
        assert "resuming after" in shahmat(*match, "--pgn", pgn).stderr
        assert (games_in(pgn), games_in(tmp_path / "games.2.pgn")) == (30, 30)
    assert not [*journals.glob("*")]


def test_a_sweep_is_an_open_bound():
    match = ["match", "random", "builtin", "--nodes", 30, "--games", 20]
    assert "+0 =0 -20, 0.0%, Elo below -277\n" in shahmat(*match).stdout
    result = report(*match)
    assert (result["elo"], result["elo_low"], round(result["elo_high"])) == (None, None, -277)


@pytest.mark.parametrize(
    "first, second, bounds, verdict",
    [
        ("builtin", "random", "0,240", "H1"),
        ("random", "builtin", "-500,0", "H0"),
        ("random", "builtin", "500,1000", "H0"),
    ],
)
def test_a_wide_normalized_sprt_has_the_right_sign(first, second, bounds, verdict):
    flags = ["--nodes", 8, f"--sprt={bounds}", "--sprt-model", "normalized", "--games", 200]
    assert report("match", first, second, *flags)["sprt"]["verdict"] == verdict


@pytest.mark.parametrize("name", ["stockfish", "stockfish,Skill Level=3", str(ENGINE)])
def test_a_program_named_as_a_network_gets_a_hint(name):
    said = shahmat("match", "builtin", name, status=2).stderr
    assert "uci:" + name.split(",")[0] in said


@pytest.mark.slow
@needs_stockfish
def test_stockfish_is_as_weak_as_its_name_says():
    weakened = f"uci:{STOCKFISH},UCI_LimitStrength=True,UCI_Elo="
    match = ["match", f"uci:{STOCKFISH}", "--nodes", 2000, "--games", 6, "--adjudicate"]
    # Two equal engines would share every pair.
    assert report(*match[:2], weakened + "1400", *match[2:])["score"] > 0.5
    assert "from 13" in shahmat(*match[:2], weakened + "800", *match[2:], status=2).stderr


def test_clocks_evaluations_and_adjudication_are_recorded(tmp_path):
    pgn = tmp_path / "games.pgn"
    players = [f"uci:{ENGINE},tc=20/0.5+0.01", "builtin,nodes=1"]
    # A player of one node may be mated before it sees that it is lost.
    flags = ["--games", 8, "--resign", "300,2", "--time-margin", 60000, "--pgn", pgn]
    assert report("match", *players, *flags)["endings"].get("adjudication", 0) > 0
    game = read_games(pgn)[0]
    assert (game.headers["WhiteTimeControl"], game.headers["BlackTimeControl"]) == (
        "20/0.5+0.01",
        "-",
    )
    comments = [node.comment for node in game.mainline()]
    assert comments[:8] == ["book"] * 8
    assert all(re.match(r"[+-](M\d+|\d+\.\d\d)/\d+ \d\.\d{3}s", text) for text in comments[8:])
    assert not chess.pgn.read_game(io.StringIO(str(game))).errors


def test_a_match_goes_on_past_an_engine_that_crashes(tmp_path):
    engine = tmp_path / "fragile engine"
    engine.write_text(
        "#!/bin/sh\nwhile read -r word rest; do case $word in\n"
        "uci) echo uciok;; isready) echo readyok;; go) exit 1;; esac; done\n"
    )
    engine.chmod(0o700)
    result = report("match", "random", f"uci:{engine}", "--games", 4)
    assert result["wins"] == 4
    assert sorted(game["round"] for game in result["forfeits"]) == [1, 2, 3, 4]
    assert all("ended unexpectedly" in game["reason"] for game in result["forfeits"])
