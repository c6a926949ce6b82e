"""The built-in book, and the command that makes one."""

import statistics

import chess.engine
import pytest
from program import ROOT, STOCKFISH, needs_stockfish, read_games, report, shahmat


@pytest.fixture(scope="module")
def builtin_book():
    return [game.end().board() for game in read_games(ROOT / "books/builtin.pgn")]


def openings_of(tmp_path, *flags, games=40):
    pgn = tmp_path / f"{len(list(tmp_path.iterdir()))}.pgn"
    report("match", "random", "random", "--games", games, "--max-moves", 1, "--pgn", pgn, *flags)
    return [tuple(game.mainline_moves())[:-2] for game in read_games(pgn)]


def test_it_has_thousands_of_different_openings(builtin_book):
    assert len({board.epd() for board in builtin_book}) == len(builtin_book) >= 4000
    assert {len(board.move_stack) for board in builtin_book} == {8}


@needs_stockfish
def test_stockfish_finds_them_balanced(builtin_book):
    with chess.engine.SimpleEngine.popen_uci(STOCKFISH) as referee:
        limit = chess.engine.Limit(nodes=10000)
        found = [referee.analyse(board, limit)["score"].white() for board in builtin_book[::50]]
    leads = [abs(score.score(mate_score=30000)) for score in found]
    assert statistics.median(leads) < 50 and max(leads) < 200


def test_a_match_takes_them_by_default_in_the_order_of_its_seed(tmp_path, builtin_book):
    known = {tuple(board.move_stack) for board in builtin_book}
    first, other = openings_of(tmp_path), openings_of(tmp_path, "--seed", 2)
    assert len(set(first)) == 20 and set(first) != set(other)
    assert {*first, *other} <= known
    assert {len(moves) for moves in openings_of(tmp_path, "--random-openings")} == {4}


def test_a_long_match_goes_past_its_end(builtin_book):
    games = 2 * len(builtin_book) + 400
    result = report("match", "builtin", "builtin", "--nodes", 1, "--max-moves", 1, "--games", games)
    assert (result["games"], result["duplicates"], result["exhausted"]) == (games, 0, False)


def test_a_book_is_the_same_on_any_threads_and_a_match_reads_it(tmp_path):
    flags = ["book", "--openings", 30, "--plies", 4, "--nodes", 300]
    book = tmp_path / "book.pgn"
    shahmat(*flags, "--threads", 1, "--out", book)
    assert shahmat(*flags, "--threads", 2).stdout == book.read_text()
    assert shahmat(*flags, "--seed", 2).stdout != book.read_text()
    made = [tuple(game.mainline_moves()) for game in read_games(book)]
    assert len(made) == 30 and set(openings_of(tmp_path, "--book", book, games=60)) == set(made)


def test_it_replaces_only_a_book_of_its_own(tmp_path):
    mine = '[Event "Mine"]\n\n1. e4 *\n'
    (tmp_path / "notes").write_text(mine)
    shahmat("book", "--plies", 1, "--out", tmp_path / "notes", status=2)
    assert (tmp_path / "notes").read_text() == mine
    for _ in range(2):
        shahmat("book", "--plies", 1, "--out", tmp_path / "book.pgn")
