"""The engine as python-chess's client, and so lichess-bot, drives it."""

import functools
import random
import re
import shutil
import subprocess

import chess
import chess.engine
import chess.syzygy
import pytest
from chess.engine import Limit
from program import (
    BUILD,
    ENGINE,
    SHAHMAT,
    STOCKFISH,
    SYZYGY,
    needs_fathom,
    needs_stockfish,
    needs_tables,
)


def opened(*command):
    return chess.engine.SimpleEngine.popen_uci([str(word) for word in command], timeout=60)


def is_over(board):
    return board.is_game_over() or board.is_fifty_moves() or board.is_repetition()


def random_ending(white, black, rng):
    """Both kings, and these pieces; White is to move."""
    while True:
        board = chess.Board(None)
        symbols = "Kk" + white + black
        for square, symbol in zip(rng.sample(chess.SQUARES, len(symbols)), symbols, strict=True):
            board.set_piece_at(square, chess.Piece.from_symbol(symbol))
        if board.is_valid() and not board.is_game_over():
            return board


def longest_defence(board, tables):
    def badness(move):
        return tables.probe_wdl(after(board, move)), -tables.probe_dtz(after(board, move))

    return min(board.legal_moves, key=badness)


def mates(engine, board, tables, nodes):
    while not is_over(board):
        attacking = board.turn == chess.WHITE
        move = engine.play(board, Limit(nodes=nodes)).move if attacking else None
        board.push(move or longest_defence(board, tables))
    return board.is_checkmate()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "array"), [([ENGINE], None), ([ENGINE], 77), ([SHAHMAT, "--net=builtin"], 300)]
)
def test_a_game_under_each_limit_with_pondering(command, array, caplog):
    limits = [
        Limit(nodes=300),
        Limit(time=0.005),
        Limit(depth=3),
        Limit(white_clock=0.2, black_clock=0.2, white_inc=0.001, black_inc=0.001),
        Limit(white_clock=0.001, black_clock=0.001, remaining_moves=1),
    ]
    board = chess.Board() if array is None else chess.Board.from_chess960_pos(array)
    offered = hits = 0
    expected = None
    with opened(*command) as white, opened(ENGINE) as black:
        white.configure({"Hash": 16, "Move Overhead": 1, "Threads": 2, "UCI_ShowWDL": True})
        while not is_over(board):
            if board.turn == chess.BLACK:
                board.push(black.play(board, Limit(nodes=300)).move)
                hits += board.peek() == expected
                continue
            limit = limits[board.fullmove_number % len(limits)]
            played = white.play(board, limit, info=chess.engine.INFO_ALL, ponder=True)
            assert played.info["pv"][0] == played.move
            expected = played.ponder
            offered += expected is not None
            board.push(played.move)
    assert 0 < hits < offered
    assert not caplog.records


def test_analysis_shows_whole_blocks_in_order_of_scores():
    with opened(ENGINE) as engine, engine.analysis(chess.Board(), multipv=3) as analysis:
        seen = [analysis.get() for _ in range(9)]
    assert [info["multipv"] for info in seen] == [1, 2, 3] * 3
    for block in (seen[:3], seen[3:6], seen[6:]):
        scores = [info["score"].white() for info in block]
        assert scores == sorted(scores, reverse=True)


@needs_stockfish
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    "fen",
    [
        "6k1/5ppp/8/8/8/1q6/r4PPP/3R2K1 w - - 0 1",
        "6k1/5ppp/8/8/8/8/5PPP/RR4K1 w - - 0 1",
        "rnb1kbnr/pppp1ppp/8/4p3/4P2q/5N2/PPPP1PPP/RNBQKB1R w KQkq - 2 3",
        "r1b1kbnr/pppp1ppp/2n5/4p2Q/2B1P2q/8/PPPP1PPP/RNB1K1NR b KQkq - 0 4",
    ],
)
def test_stockfish_agrees_with_each_line_on_who_wins(fen, threads):
    board = chess.Board(fen)
    with opened(ENGINE) as engine, opened(STOCKFISH) as referee:
        engine.configure({"Threads": threads})
        lines = engine.analyse(board, Limit(nodes=30000), multipv=4)
        assert len({line["pv"][0] for line in lines}) == 4
        for line in lines:
            judged = referee.analyse(board, Limit(depth=10), root_moves=line["pv"][:1])
            ours, theirs = (info["score"].relative for info in (line, judged))
            assert (ours.mate() == 1) == (theirs.mate() == 1)
            ours, theirs = (score.score(mate_score=30000) for score in (ours, theirs))
            assert abs(theirs) < 300 or ours * theirs > 0, line
            assert abs(ours) < 300 or ours * theirs > 0, line


def test_a_mate_passes_through_positions_that_stood_once():
    board = chess.Board("4r2k/6pp/8/3Q2N1/8/q7/5PPP/6K1 w - - 0 1")
    with opened(ENGINE) as engine:
        for move in ("g5f7", "h8g8", "f7g5", "g8h8"):
            engine.analyse(board, Limit(nodes=20000))
            board.push_uci(move)
        for game in (None, "a new game, and so a new tree"):
            found = engine.analyse(board, Limit(nodes=500000), game=game)
            assert found["score"].white().mate() == 4, game


def after(board, move):
    board = board.copy(stack=False)
    board.push(move)
    return board


def can_mate(board, moves):
    def is_mated(board):
        if moves == 1 or board.is_game_over():
            return board.is_checkmate()
        return all(can_mate(after(board, move), moves - 1) for move in board.legal_moves)

    return moves > 0 and any(is_mated(after(board, move)) for move in board.legal_moves)


def test_several_lines_are_the_shortest_mates():
    rng = random.Random(2)
    compared = 0
    with opened(ENGINE) as engine:
        while compared < 5:
            board = random_ending("QRN", "p", rng)
            lines = engine.analyse(board, Limit(nodes=30000), multipv=3)
            if [line["score"].white().mate() for line in lines] not in ([1, 2, 2], [2, 2, 2]):
                continue
            for line in lines:
                assert functools.reduce(after, line["pv"], board).is_checkmate()
                replies = after(board, line["pv"][0])
                assert all(can_mate(after(replies, move), 1) for move in replies.legal_moves)
            at_once = {move for move in board.legal_moves if after(board, move).is_checkmate()}
            assert at_once == {line["pv"][0] for line in lines if len(line["pv"]) == 1}
            compared += 1


def test_mates_are_the_shortest_there_are():
    rng = random.Random(1)
    compared = 0
    with opened(ENGINE) as engine:
        while compared < 10:
            board = random_ending("QRN", "p", rng)
            info = engine.analyse(board, Limit(nodes=30000))
            mate = info["score"].white().mate()
            if mate in (2, 3):
                assert not can_mate(board, mate - 1) and len(info["pv"]) == 2 * mate - 1
                assert functools.reduce(after, info["pv"], board).is_checkmate()
                compared += 1


@needs_tables
@pytest.mark.parametrize("piece", "QR")
def test_a_bare_king_is_mated_without_tables(piece):
    rng = random.Random(1)
    with opened(ENGINE) as engine, chess.syzygy.open_tablebase(SYZYGY) as tables:
        assert all(mates(engine, random_ending(piece, "", rng), tables, 10000) for _ in range(4))


@pytest.mark.slow
@needs_tables
@needs_fathom
@pytest.mark.parametrize(("white", "black"), [("P", ""), ("", "p"), ("Q", "r")])
def test_tables_keep_every_result_at_one_node(white, black):
    rng = random.Random(1)
    with opened(ENGINE) as engine, chess.syzygy.open_tablebase(SYZYGY) as tables:
        engine.configure({"SyzygyPath": str(SYZYGY)})
        for _ in range(25):
            board = random_ending(white, black, rng)
            result = tables.probe_wdl(board)
            played = engine.play(board, Limit(nodes=1), info=chess.engine.INFO_SCORE)
            score = played.info["score"].white().score(mate_score=30000)
            assert 2 * ((score > 10000) - (score < -10000)) == result, board.fen()
            if result == 2:
                assert mates(engine, board, tables, 1), board.root().fen()
            else:
                board.push(played.move)
                assert -tables.probe_wdl(board) == result


def test_its_folder_runs_without_the_environment(tmp_path):
    folder = shutil.copytree(BUILD / "shahmat-engine", tmp_path / "an engine")
    assert sum(file.stat().st_size for file in folder.rglob("*")) < 25e6
    done = subprocess.run(
        folder / "shahmat-engine",
        input="go nodes 9\n",
        env={"LD_DEBUG": "libs"},
        capture_output=True,
        text=True,
    )
    assert "bestmove" in done.stdout
    loaded = re.findall(r"calling init: (.*)", done.stderr)
    outside = [path for path in loaded if not path.startswith(str(folder))]
    assert len(outside) < len(loaded)
    assert all(re.search(r"/(ld-linux.*|lib(c|m|dl|rt|pthread))\.so", path) for path in outside)


def test_a_device_that_is_not_there_is_an_error_and_not_the_end():
    commands = "setoption name Device value cuda:7\ngo nodes 9\n"
    commands += "setoption name Device value cpu\ngo nodes 9\n"
    said = subprocess.run(SHAHMAT, input=commands, capture_output=True, text=True).stdout
    assert re.match(r"info string ERROR .*\nbestmove \(none\)\n(info .*\n)+bestmove \w+\n", said)
