#!/usr/bin/env python3
"""Tunes constants by SPSA: each step plays them, all nudged one way, against the other way."""

import argparse
import random
import re
import statistics
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from program import report

# Of the run, after which the rate has halved.
HALF_RATE_SHARE = 0.5
REPORTS = 10


@dataclass
class Constant:
    name: str
    value: float
    nudge: float
    least: float = -1e9
    most: float = 1e9
    history: list[float] = field(default_factory=list)

    def within(self, value: float) -> float:
        return min(max(value, self.least), self.most)


def constant(text: str) -> Constant:
    name, numbers = text.split("=")
    value, nudge, *bounds = map(float, numbers.split(":"))
    least, most = bounds or (-1e9, 1e9)
    return Constant(name, value, nudge, least, most)


def openings_in(book: str) -> list[bytes]:
    text = Path(book).read_bytes()
    if b"\0" in text:
        raise SystemExit(f"{book}: the book must be unpacked, and not in UTF-16")
    if b"[Event " in text:
        return [game for game in re.split(rb"(?=\[Event )", text) if game.startswith(b"[Event ")]
    return [line for line in text.splitlines() if line.strip() and not line.startswith(b"#")]


class Tuning:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.constants: list[Constant] = options.constants
        self.steps: int = max(1, options.games // options.step_games)
        self.lock = threading.Lock()
        self.openings = openings_in(options.book) if options.book else []

    def player(self, signs: list[int], side: int) -> str:
        settings = [
            f"{each.name}={each.within(each.value + side * sign * each.nudge):.5f}"
            for each, sign in zip(self.constants, signs, strict=True)
        ]
        return ",".join([self.options.player, *settings])

    def step(self, number: int) -> None:
        options = self.options
        chance = random.Random(f"{options.seed} {number}")
        signs = [chance.choice((-1, 1)) for _ in self.constants]
        with self.lock:
            players = [self.player(signs, side) for side in (1, -1)]
        flags = [f"--games={options.step_games}", f"--nodes={options.nodes}", "--threads=1"]
        flags += [f"--seed={chance.getrandbits(31)}", "--restart", "--adjudicate"]
        with tempfile.NamedTemporaryFile() as book:
            if self.openings:
                # A match begins at the top of its book, so each step gets a book of its own.
                count = min(options.step_games, len(self.openings))
                book.write(b"\n".join(chance.sample(self.openings, count)))
                book.flush()
                flags.append(f"--book={book.name}")
            result = report("match", *players, *flags)
        rate = options.rate / (1 + number / self.steps / HALF_RATE_SHARE)
        with self.lock:
            for each, sign in zip(self.constants, signs, strict=True):
                pull = sign * (result["wins"] - result["losses"])
                each.value = each.within(each.value + rate * each.nudge * pull)
                each.history.append(each.value)
            done = len(self.constants[0].history)
            if done % max(1, self.steps // REPORTS) == 0:
                values = " ".join(f"{each.name}={each.value:.3f}" for each in self.constants)
                print(f"{done * options.step_games} games: {values}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "constants",
        nargs="+",
        type=constant,
        metavar="NAME=START:NUDGE[:LEAST:MOST]",
        help="a nudge should be worth 10 to 20 Elo",
    )
    parser.add_argument("--player", default="builtin")
    parser.add_argument("--games", type=int, default=4000, help="in all")
    parser.add_argument("--step-games", type=int, default=8)
    parser.add_argument("--nodes", type=int, default=2000)
    parser.add_argument("--rate", type=float, default=0.015, help="nudges moved for each net win")
    parser.add_argument("--threads", type=int, default=2, help="steps under way at once")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--book", help="plain EPD or PGN, from which each step draws its openings")
    tuning = Tuning(parser.parse_args())

    with ThreadPoolExecutor(tuning.options.threads) as pool:
        list(pool.map(tuning.step, range(tuning.steps)))
    # The last values wander, so their mean is the better guess.
    means = [
        f"{each.name}={statistics.mean(each.history[-(tuning.steps + 2) // 3 :]):.3f}"
        for each in tuning.constants
    ]
    print(",".join([tuning.options.player, *means]))


if __name__ == "__main__":
    main()
