"""Reads Shahmat's games from Python, and prints each one's result and moves.

    protoc --python_out=. --proto_path=FOLDER games.proto
    PYTHONPATH=. python read_games.py runs/default

FOLDER is records/file in the source, or share/shahmat/proto in an install. It needs the packages
protobuf and zstandard.
"""

import math
import sys
from collections.abc import Iterator
from pathlib import Path

import games_pb2
import zstandard

NEWEST_VERSION = 2
PROMOTIONS = {8: "n", 9: "b", 10: "r", 11: "q"}
RESULTS = {1: "1-0", 0: "1/2-1/2", -1: "0-1"}


def read_games(path: Path) -> Iterator[games_pb2.Game]:
    """Those of a shard, or of every shard below a directory."""
    for file in sorted(path.rglob("*.games")) if path.is_dir() else [path]:
        shard = games_pb2.Shard.FromString(zstandard.decompress(file.read_bytes()))
        if shard.version > NEWEST_VERSION:
            raise ValueError(f"{file}: a later release wrote this, in version {shard.version}")
        yield from shard.games


def move_text(move: int) -> str:
    """As UCI writes it in Chess960: the king castles by moving to its rook."""
    squares = (move >> 10, move >> 4 & 63)
    names = ("abcdefgh"[square % 8] + str(square // 8 + 1) for square in squares)
    return "".join(names) + PROMOTIONS.get(move & 15, "")


def policies(game: games_pb2.Game) -> Iterator[list[float]]:
    """For each ply, the legal moves' probabilities, in rising order of the moves' numbers.

    The list is empty where there was no search, as in games from PGN.
    """
    start = 0
    for size in game.policy_sizes:
        weights = [math.exp(-code / 4) for code in game.policy[start : start + size]]
        total = sum(weights)
        yield [weight / total for weight in weights]
        start += size


if __name__ == "__main__":
    for game in read_games(Path(sys.argv[1])):
        print(RESULTS[game.result] if game.ending else "*", *map(move_text, game.moves))
