#!/usr/bin/env python3
"""Shahmat's speeds beside Stockfish's and Lc0's, on one thread each.

The programs take turns for several rounds, and each ratio is taken within a round, so that a
machine whose speed drifts affects both sides alike. Prints a Markdown table of medians.
"""

import argparse
import contextlib
import itertools
import re
import statistics
import subprocess
import time
from collections.abc import Callable

from program import report
from uci_client import UciClient, number_after

# As in benchmarks/parts/benchmarks.cpp.
PERFT_POSITIONS = [
    ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", 6),
    ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1", 5),
    ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 7),
]


def output_of(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return done.stdout + done.stderr


def timed_answer(program: str, setup: str, question: str, last_word: str) -> tuple[str, float]:
    """A UCI engine's answer and the seconds it took, without the engine's start-up."""
    with UciClient(program) as engine:
        engine.ask(setup + "\nisready", "readyok")
        start = time.perf_counter()
        return engine.ask(question, last_word), time.perf_counter() - start


def stockfish_perft(program: str) -> float:
    runs = [
        timed_answer(program, f"position fen {fen}", f"go perft {depth}", "Nodes searched")
        for fen, depth in PERFT_POSITIONS
    ]
    return sum(number_after("Nodes searched", answer) for answer, _ in runs) / sum(
        seconds for _, seconds in runs
    )


def lc0_search(program: str) -> float:
    options = {"Backend": "random", "Threads": 1, "SmartPruningFactor": 0}
    setup = "".join(f"setoption name {name} value {value}\n" for name, value in options.items())
    answer, seconds = timed_answer(
        program, setup + "ucinewgame\nposition startpos", "go nodes 1000000", "bestmove"
    )
    return number_after("nodes", answer) / seconds


def lc0_selfplay(program: str) -> float:
    start = time.perf_counter()
    text = output_of(
        program,
        "selfplay",
        "--backend=random",
        "--visits=32",
        "--parallelism=1",
        "--threads=1",
        "--games=20",
    )
    return number_after("moves", text) / (time.perf_counter() - start)


def lc0_network(program: str, weights: str, backend: str, batch: int, positions: int) -> float:
    options = {"onednn": f"batch={batch},steps=1", "onnx-cpu": "threads=1"}
    text = output_of(
        "env",
        "OMP_NUM_THREADS=1",
        "OPENBLAS_NUM_THREADS=1",
        program,
        "backendbench",
        f"--weights={weights}",
        f"--backend={backend}",
        f"--backend-opts={options.get(backend, '')}",
        f"--start-batch-size={batch}",
        f"--max-batch-size={batch}",
        f"--batches={positions // batch}",
    )
    return float(re.findall(rf"^ *{batch}, *(\d+),", text, re.MULTILINE)[-1])


def print_network_rows(lc0: str, weights: str, rounds: int) -> None:
    """Against whichever of Lc0's CPU backends and batch sizes is fastest here."""
    family = report("net", "info", weights)["family"]
    batches, positions = ([32, 128, 256], 2048) if family == "resnet" else ([4, 16, 64], 256)
    speeds = {}
    for choice in itertools.product(["onednn", "blas", "eigen", "onnx-cpu"], batches):
        # One that was not built, or that lacks this kind of network.
        with contextlib.suppress(subprocess.CalledProcessError, IndexError):
            speeds[choice] = lc0_network(lc0, weights, *choice, positions)
    backend, batch = max(speeds, key=speeds.__getitem__)
    runs = [
        (bench(family, "--net", weights), lc0_network(lc0, weights, backend, batch, positions))
        for _ in range(rounds)
    ]
    for precision in ["fp32", "int16"]:
        pairs = ((ours[f"{family}_{precision}_per_second"], theirs) for ours, theirs in runs)
        peer = f"Lc0, {backend} in batches of {batch}"
        print_row(f"{family} positions, {precision}", peer, rounds, pairs.__next__)


def bench(*arguments: str) -> dict[str, float]:
    return report("bench", *arguments)


def print_row(
    name: str, peer: str, rounds: int, measure: Callable[[], tuple[float, float]]
) -> None:
    pairs = [measure() for _ in range(rounds)]
    ours, theirs = (statistics.median(side) for side in zip(*pairs, strict=True))
    ratios = [a / b for a, b in pairs]
    spread = f"{statistics.median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})"
    print(f"| {name} | {ours:,.0f} | {peer}: {theirs:,.0f} | {spread} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stockfish", help="path of a Stockfish program")
    parser.add_argument("--lc0", help="path of an Lc0 program")
    parser.add_argument("--weights", nargs="*", default=[], help="networks in Lc0's format")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    stockfish, lc0, rounds = arguments.stockfish, arguments.lc0, arguments.rounds

    def learners() -> tuple[float, float]:
        figures = bench("learner")
        return figures["learner_samples_per_second"], figures["stock_learner_samples_per_second"]

    print("| A second | Shahmat | Peer | Ratio (range) |\n|---|---|---|---|")
    if stockfish:
        print_row(
            "perft nodes",
            "Stockfish",
            rounds,
            lambda: (bench("perft")["perft_nodes_per_second"], stockfish_perft(stockfish)),
        )
    if lc0:
        print_row(
            "search nodes",
            "Lc0",
            rounds,
            lambda: (bench("search")["search_nodes_per_second"], lc0_search(lc0)),
        )
        print_row(
            "self-play positions",
            "Lc0",
            rounds,
            lambda: (bench("selfplay")["selfplay_positions_per_second"], lc0_selfplay(lc0)),
        )
        for weights in arguments.weights:
            print_network_rows(lc0, weights, rounds)
    print_row("learner samples", "stock LibTorch", rounds, learners)
    if stockfish:
        speeds = [
            number_after("Nodes/second", output_of(stockfish, "bench")) for _ in range(rounds)
        ]
        print(f"\nStockfish's own bench: {statistics.median(speeds):,.0f} nodes/s")


if __name__ == "__main__":
    main()
