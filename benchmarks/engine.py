#!/usr/bin/env python3
"""Measures the engine and prints what docs/performance.md records. Build first."""

import argparse
import random
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from program import ENGINE, book_flags, match, summary
from uci_client import UciClient, number_after

MIDDLE_GAME = "position fen r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P1B2/2PBPN2/PP1N1PPP/R2QK2R w KQ - 0 8"
LEVELS = range(400, 2901, 250)
# Stockfish's own UCI_Elo; at these it has chosen its move within the nodes that it is given.
ANCHORS = (1400, 1900, 2400)


def start(_: argparse.Namespace) -> None:
    def seconds() -> float:
        begun = time.perf_counter()
        with UciClient(ENGINE) as engine:
            engine.ask("uci\nisready", "readyok")
            return time.perf_counter() - begun

    times = [seconds() for _ in range(20)]
    print(f"readyok after {statistics.median(times):.3f} s, at most {max(times):.3f}")


def memory(options: argparse.Namespace) -> None:
    with UciClient(ENGINE) as engine:
        engine.ask(f"setoption name Hash value {options.hash}\nisready", "readyok")
        end = time.monotonic() + 60 * options.minutes
        engine.ask("go infinite", "info")
        while time.monotonic() < end:
            engine.ask("", "info")
        asked = time.perf_counter()
        nodes = number_after("nodes", engine.ask("stop", "bestmove"))
        waited = time.perf_counter() - asked
        status = Path(f"/proc/{engine.process.pid}/status").read_text()
    peak = int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1024
    print(f"Hash {options.hash}: peak {peak:.0f} MB, {nodes:.0f} nodes, stopped in {waited:.3f} s")


def scaling(_: argparse.Namespace) -> None:
    def nodes(threads: int, milliseconds: int) -> float:
        with UciClient(ENGINE) as engine:
            engine.ask(f"setoption name Threads value {threads}\nisready", "readyok")
            answer = engine.ask(f"{MIDDLE_GAME}\ngo movetime {milliseconds}", "bestmove")
            return number_after("nodes", answer)

    for milliseconds in (100, 1000):
        with ThreadPoolExecutor() as pool:
            shares = [
                nodes(2, milliseconds) / sum(pool.map(nodes, [1, 1], [milliseconds] * 2))
                for _ in range(9)
            ]
        print(
            f"{milliseconds} ms: two threads search {statistics.median(shares):.0%} of the nodes "
            f"of two processes ({min(shares):.0%} to {max(shares):.0%})"
        )


def threads(options: argparse.Namespace) -> None:
    flags = ["--movetime=10", "--adjudicate", *book_flags(options.book)]
    print("two threads against one:", summary(match("builtin,threads=2", "builtin", 160, *flags)))


def tenfold(options: argparse.Namespace) -> None:
    for nodes, games in ((100, 200), (1000, 100)):
        players = f"builtin,nodes={10 * nodes}", f"builtin,nodes={nodes}"
        result = match(*players, games, "--adjudicate", *book_flags(options.book))
        print(f"{10 * nodes} nodes against {nodes}: {summary(result)}")


def bare_king_position(piece: str, rng: random.Random) -> str:
    """White is to move. The black king shares no line with the piece, and so is not in check."""
    while True:
        king, other, loser = (divmod(square, 8) for square in rng.sample(range(64), 3))
        down, across = abs(other[0] - loser[0]), abs(other[1] - loser[1])
        in_line = 0 in (down, across) or (piece == "Q" and down == across)
        if not in_line and max(abs(king[0] - loser[0]), abs(king[1] - loser[1])) > 1:
            break
    pieces = {king: "K", other: piece, loser: "k"}
    ranks = ("".join(pieces.get((rank, file), ".") for file in range(8)) for rank in range(8))
    return re.sub(r"\.+", lambda gap: str(len(gap[0])), "/".join(ranks)) + " w - -"


def endings(options: argparse.Namespace) -> None:
    tables = f",SyzygyPath={options.syzygy}" if options.syzygy else ""
    rng = random.Random(1)
    for piece in "QR":
        with tempfile.NamedTemporaryFile("w") as book:
            positions: list[str] = []
            while len(set(positions)) < 100:
                positions.append(bare_king_position(piece, rng))
            print(*positions, sep="\n", file=book)
            book.flush()
            # With the colours changed it has the bare king, so each win is one of these mates.
            players = "builtin,nodes=10000", f"uci:stockfish,nodes=2000{tables}"
            print(f"K{piece} against K: {match(*players, 200, '--book', book.name)['wins']} of 100")


def levels(options: argparse.Namespace) -> None:
    def limited(program: str, elo: int) -> str:
        return f"uci:{program},UCI_LimitStrength=true,UCI_Elo={elo},nodes=20000"

    flags = ["--max-moves=200", *(["--book", options.book] if options.book else [])]
    for weaker, stronger in zip(LEVELS, LEVELS[1:], strict=False):
        games = 600 if stronger < 2200 else 200
        result = match(limited(ENGINE, stronger), limited(ENGINE, weaker), games, *flags)
        print(f"{stronger} against {weaker}: {summary(result)}")
    for elo in ANCHORS:
        result = match(limited(ENGINE, elo), limited("stockfish", elo), 200, *flags)
        print(f"{elo} against Stockfish's: {summary(result)}")


def main() -> None:
    every: list[Callable[[argparse.Namespace], None]]
    every = [start, memory, scaling, threads, tenfold, endings, levels]
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--book", help="openings for the matches")
    parser.add_argument("--syzygy", help="tables for Stockfish's defence in the endings")
    parser.add_argument("--hash", type=int, default=32, help="MB, for memory")
    parser.add_argument("--minutes", type=float, default=10, help="for memory")
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)


if __name__ == "__main__":
    main()
