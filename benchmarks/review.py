#!/usr/bin/env python3
"""Checks the review's marks against Stockfish, on games of a PGN file. Run it by ./run exec."""

import argparse
import json
import math
import random
import subprocess
import time
import urllib.request
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import chess
import chess.engine
import chess.pgn
from program import SHAHMAT

# Lichess's bars, on the share of a point that a move gives away.
BARS = {"blunder": 0.15, "mistake": 0.10, "inaccuracy": 0.05}
CHANCES_PER_CENTIPAWN = 0.00368


def games_in(file: Path) -> Iterator[chess.pgn.Game]:
    with file.open(encoding="latin-1") as text:
        while game := chess.pgn.read_game(text):
            if not game.errors and game.next():
                yield game


def our_marks(address: str, game: chess.pgn.Game) -> Iterator[str | None]:
    moves = [move.uci() for move in game.mainline_moves()]
    for ply in range(len(moves)):
        body = json.dumps({"fen": game.board().fen(), "moves": moves, "ply": ply})
        with urllib.request.urlopen(f"{address}api/review", body.encode()) as reply:
            yield json.load(reply)["judgement"]


def whites_score(engine: chess.engine.SimpleEngine, board: chess.Board, nodes: int) -> float:
    score = engine.analyse(board, chess.engine.Limit(nodes=nodes))["score"].white()
    return 1 / (1 + math.exp(-CHANCES_PER_CENTIPAWN * score.score(mate_score=10000)))


def their_marks(
    engine: chess.engine.SimpleEngine, game: chess.pgn.Game, nodes: int
) -> Iterator[str | None]:
    before = whites_score(engine, game.board(), nodes)
    for node in game.mainline():
        after = whites_score(engine, node.board(), nodes)
        lost = before - after if node.parent.turn() == chess.WHITE else after - before
        yield next((name for name, bar in BARS.items() if lost >= bar), None)
        before = after


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pgn", type=Path)
    parser.add_argument("--games", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1, help="draws the games")
    parser.add_argument("--stockfish", default="stockfish")
    parser.add_argument("--nodes", type=int, default=500_000, help="Stockfish's, a position")
    options = parser.parse_args()
    games = random.Random(options.seed).sample(list(games_in(options.pgn)), options.games)
    pairs: Counter[tuple[str | None, str | None]] = Counter()
    seconds = 0.0
    command = [SHAHMAT, "play", "--port=0", "--no-browser"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        chess.engine.SimpleEngine.popen_uci(options.stockfish) as engine,
    ):
        assert server.stdout
        address = server.stdout.readline().strip()
        try:
            for game in games:
                begun = time.perf_counter()
                marks = list(our_marks(address, game))
                seconds += time.perf_counter() - begun
                pairs.update(zip(marks, their_marks(engine, game, options.nodes), strict=True))
        finally:
            server.terminate()
    plies = pairs.total()
    print(f"{len(games)} games, {plies} plies, {1000 * seconds / plies:.0f} ms a ply")
    names = [*BARS, None]
    print(f"{'ours / theirs':14}" + "".join(f"{name or 'none':>12}" for name in names))
    for ours in names:
        print(f"{ours or 'none':14}" + "".join(f"{pairs[ours, theirs]:12}" for theirs in names))


if __name__ == "__main__":
    main()
