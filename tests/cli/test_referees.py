"""The program against python-chess and Stockfish."""

import json
import random
import re
import subprocess

import chess
import chess.pgn
import pytest
from program import ROOT, STOCKFISH, needs_stockfish, read_games, report, shahmat


def test_legal_moves_are_those_of_python_chess():
    choices = random.Random(1)
    boards = []
    for number in range(12):
        board = (
            chess.Board.from_chess960_pos(choices.randrange(960)) if number % 2 else chess.Board()
        )
        while not board.is_game_over() and board.ply() < 160:
            boards.append(board.copy(stack=False))
            board.push(choices.choice(list(board.legal_moves)))
    lines = "".join(f"fen {board.fen(shredder=i % 2 == 0)}\n" for i, board in enumerate(boards))
    answers = shahmat("eval", stdin=lines).stdout.splitlines()
    for board, answer in zip(boards, map(json.loads, answers), strict=True):
        board.chess960 = board.has_chess960_castling_rights()
        assert set(answer["policy"]) == {move.uci() for move in board.legal_moves}, board.fen()
        assert sum(answer["policy"].values()) == pytest.approx(1, abs=1e-4)
        assert sum(answer["wdl"]) == pytest.approx(1, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("variant", [[], ["--chess960"]])
def test_games_end_and_read_as_python_chess_says(tmp_path, variant):
    pgn = tmp_path / "games.pgn"
    report("match", "random", "random", "--games", 60, "--pgn", pgn, *variant)
    report("match", "builtin", "builtin", "--nodes", 1, "--games", 20, "--pgn", pgn, *variant)
    written = iter(
        word
        for line in pgn.read_text().splitlines()
        if not line.startswith("[")
        for word in re.sub("{.*?}", "", line).split()
        if word[0].isalpha()
    )
    endings = set()
    for game in read_games(pgn):
        assert not game.errors
        board = game.board()
        for move in game.mainline_moves():
            assert not (board.is_game_over() or board.is_fifty_moves() or board.is_repetition())
            assert board.san(move) == next(written)
            board.push(move)
        endings.add(game.end().comment.split()[-1])
        assert {
            "checkmate": board.is_checkmate,
            "stalemate": board.is_stalemate,
            "repetition": board.is_repetition,
            "fifty_moves": board.is_fifty_moves,
            "insufficient_material": board.is_insufficient_material,
        }[game.end().comment.split()[-1]]()
        assert game.headers["Result"] == board.result(claim_draw=True)
    assert len(endings) >= 4


@needs_stockfish
def test_perft_is_stockfishs_move_by_move():
    fen = "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1"
    asked = f"position fen {fen}\ngo perft 4\n"
    theirs = subprocess.run(STOCKFISH, input=asked, capture_output=True, text=True).stdout
    *moves, total = shahmat("perft", "--fen", fen, "--depth", 4).stdout.splitlines()
    assert {*moves, f"Nodes searched: {total}"} == {
        line for line in theirs.splitlines() if ": " in line
    }


@needs_stockfish
def test_a_match_against_stockfish_from_a_book(tmp_path):
    book, pgn = tmp_path / "book.epd", tmp_path / "games.pgn"
    book.write_bytes(b"\xef\xbb\xbfr3k2r/pp4pp/8/2pP4/8/8/PP4PP/R3K2R w KQkq c6\r\n")
    result = report(
        "match",
        "random",
        f"uci:{STOCKFISH},nodes=2000,Hash=1",
        "--book",
        book,
        "--games",
        2,
        "--pgn",
        pgn,
    )
    assert result["losses"] == 2 and result["endings"] == {"checkmate": 2}
    assert [game.board().ep_square for game in read_games(pgn)] == [chess.C6] * 2


def test_networks_stored_in_format_1_give_the_same_outputs():
    folder = ROOT / "tests/fixtures/format-1"
    for case in json.loads((folder / "outputs.json").read_text()):
        answer = json.loads(
            shahmat("eval", "--net", folder / case["network"], stdin=case["position"]).stdout
        )
        assert answer["wdl"] == pytest.approx(case["wdl"], abs=1e-4)
        assert answer["policy"] == pytest.approx(case["policy"], abs=1e-4)
