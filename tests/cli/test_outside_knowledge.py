"""Self-play from a file of positions, and with Syzygy tables."""

import json
import shutil

import chess
import chess.syzygy
import pytest
from program import SYZYGY, needs_fathom, needs_tables, newest, report, settings, shahmat

STARTS = ["4k3/8/8/3q4/8/2N5/4P3/4K3 w - - 0 1", "4k3/4p3/8/8/8/8/3P4/4K3 b - - 0 1"]


@pytest.fixture
def positions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my positions.epd").write_text("\r\n".join(STARTS), encoding="utf-8-sig")
    return "selfplay.start_positions=my positions.epd"


def played(folder, *assignments):
    flags = settings("selfplay.random_plies=0", *assignments)
    shahmat("selfplay", "--net", "builtin", "--games", 60, "--seed", 1, "--out", folder, *flags)
    lines = shahmat("data", "export", folder, "--format", "json").stdout.splitlines()
    return [json.loads(line) for line in lines]


def test_only_the_games_from_the_file_are_not_from_zero(tmp_path, positions):
    games = played(tmp_path / "games", positions, "selfplay.start_share=0.5")
    seen = {(game["fen"], game["from_zero"]) for game in games}
    assert seen == {(STARTS[0], False), (STARTS[1], False), (chess.STARTING_FEN, True)}


@needs_tables
@needs_fathom
@pytest.mark.parametrize("share", [0, 1])
def test_tables_end_games_or_give_their_values(tmp_path, positions, share):
    tables = [f"selfplay.syzygy={SYZYGY}", f"selfplay.syzygy_share={share}"]
    ended = valued = 0
    with chess.syzygy.open_tablebase(SYZYGY) as referee:
        for game in played(tmp_path / "games", positions, *tables):
            board = chess.Board(game["fen"])
            for move, target in zip(game["moves"], game["targets"], strict=True):
                if board.halfmove_clock == 0 and (known := referee.get_wdl(board)) is not None:
                    assert target["wdl"] == [known == 2, abs(known) < 2, known == -2]
                    valued += 1
                board.push_uci(move)
            if game["ending"] == "adjudication":
                for_white = referee.probe_wdl(board) * (1 if board.turn else -1)
                assert game["result"] == {2: "1-0", 0: "1/2-1/2", -2: "0-1"}[for_white]
                ended += 1
    assert (ended > 10, valued > 10) == (share == 1, share == 0)


def test_a_run_records_its_file_and_goes_on_from_another_folder(tmp_path, positions, monkeypatch):
    run = tmp_path / "run"
    flags = settings(positions, "rating.time_share=0")
    assert "not from zero" in shahmat("train", "--run", run, "--positions", 3000, *flags).stderr
    monkeypatch.chdir(run)
    shahmat("train", "--run", run, "--positions", 6000)
    assert report("net", "info", run)["from_zero"] is False
    network = newest(run / "nets").read_bytes()
    assert b"my positions.epd" in network and bytes(tmp_path) not in network


@pytest.mark.parametrize("key", ["start_positions", "syzygy"])
def test_a_path_that_is_not_there_is_refused_before_the_run_begins(tmp_path, key):
    flags = settings(f"selfplay.{key}={tmp_path / 'absent'}")
    assert f"selfplay.{key}" in shahmat("train", "--run", tmp_path / "run", *flags, status=2).stderr
    assert not (tmp_path / "run").exists()


@needs_tables
@needs_fathom
def test_a_start_within_the_tables_gets_their_result(tmp_path):
    start = "selfplay.start_fen=8/8/4k3/8/8/3QK3/8/8 w - - 5 9"
    games = played(
        tmp_path / "games", start, f"selfplay.syzygy={SYZYGY}", "selfplay.syzygy_share=1"
    )
    assert {(len(game["moves"]), game["ending"]) for game in games} == {(1, "adjudication")}
    assert all(game["targets"][0]["wdl"] == [1, 0, 0] for game in games)


@needs_tables
@needs_fathom
def test_a_table_that_is_cut_short_is_refused(tmp_path):
    folder = shutil.copytree(SYZYGY, tmp_path / "tables", copy_function=shutil.copyfile)
    (folder / "KPvK.rtbw").write_bytes((SYZYGY / "KPvK.rtbw").read_bytes()[:4096])
    done = shahmat("match", "builtin", "random", "--syzygy", folder, "--json", status=2)
    assert "KPvK.rtbw is cut short" in done.stderr and not done.stdout
