#!/usr/bin/env python3
"""Trains two settings for equal time, side by side on a thread each, and plays B against A.

The runs are kept, and `rate` draws their curves. The same command resumes.
"""

import argparse
import hashlib
import math
import shlex
import shutil
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from program import SHAHMAT, match, output, report, summary

# Student's t at 97.5%, by the degrees of freedom; later ones are near enough to the last.
T_FACTORS = (12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26)


def train(run: Path, program: str, settings: str, seed: int, options: argparse.Namespace) -> None:
    minutes = options.minutes
    if options.fork:
        minutes += report("status", "--run", options.fork)["minutes"]
        if not run.exists():
            shutil.copytree(options.fork, run.with_suffix(".part"), dirs_exist_ok=True).rename(run)
    changes = [f"--set={each}" for each in ["rating.time_share=0", *shlex.split(settings)]]
    flags = [f"--minutes={minutes}", f"--seed={seed}", "--threads=1", "--device=cpu"]
    output("train", "--run", run, *flags, *changes, program=program)


def compare(folder: Path, seed: int, options: argparse.Namespace) -> float | None:
    arms = [
        (folder / f"b{seed}", options.program_b, options.b),
        (folder / f"a{seed}", options.program_a, options.a),
    ]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda arm: train(arm[0], arm[1], arm[2], seed, options), arms))
    players = [str(run) for run, _, _ in arms]
    if {options.program_a, options.program_b} != {SHAHMAT}:
        # Both as engines, so that both pay for the same pipes.
        players = [f"uci:{program},Network={run},Move Overhead=0" for run, program, _ in arms]
    limit = f"--movetime={options.movetime}" if options.movetime else f"--nodes={options.nodes}"
    flags = [
        limit,
        f"--seed={seed}",
        "--adjudicate",
        *(["--book", options.book] if options.book else []),
    ]
    result = match(players[0], players[1], options.games, *flags)
    positions = [report("status", "--run", run)["positions"] for run, _, _ in arms]
    print(f"seed {seed}: {summary(result)}; B made {positions[0]:,} positions, A {positions[1]:,}")
    elo: float | None = result["elo"]
    return elo


def folder_for(options: argparse.Namespace) -> Path:
    """Its name follows from all that bears on the training, so that only the same one resumes."""
    builds = [
        Path(shutil.which(each) or each).stat() for each in (options.program_a, options.program_b)
    ]
    forked = options.fork and report("status", "--run", options.fork)["network"]
    terms = options.a, options.b, options.minutes, forked, [(b.st_size, b.st_mtime) for b in builds]
    return Path(options.out) / hashlib.sha256(repr(terms).encode()).hexdigest()[:8]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for arm in "ab":
        parser.add_argument(f"--{arm}", default="", metavar="'KEY=VALUE ...'")
        parser.add_argument(f"--program-{arm}", default=SHAHMAT, help="another build of shahmat")
    parser.add_argument("--minutes", type=float, default=3, help="for each run")
    parser.add_argument("--fork", type=Path, help="a run that both go on from; it is not changed")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--games", type=int, default=400, help="for each seed")
    limit = parser.add_mutually_exclusive_group()
    limit.add_argument("--nodes", type=int, default=1000)
    limit.add_argument("--movetime", type=int, help="for networks that differ in speed")
    parser.add_argument("--book", help="openings for the matches")
    parser.add_argument("--out", default="runs/ab", help="for a folder with the runs and the plot")
    options = parser.parse_args()

    for program in (options.program_a, options.program_b):
        if not shutil.which(program):
            parser.error(f"there is no program {program}: build first")
    folder = folder_for(options)
    seeds = range(1, options.seeds + 1)
    results = [compare(folder, seed, options) for seed in seeds]
    runs = [folder / f"{arm}{seed}" for arm in "ab" for seed in seeds]
    print(
        output(
            "rate",
            *runs,
            f"--games={max(2, options.games // 4)}",
            "--plot",
            folder / "strength.svg",
        ),
        end="",
    )
    print(f"the runs and their plot are in {folder}")
    gains = [elo for elo in results if elo is not None]
    if len(gains) < len(results):
        print("a sweep has no finite Elo, so there is no mean across the seeds")
    elif len(gains) > 1:
        # A match's own interval leaves out the luck of training.
        factor = T_FACTORS[min(len(gains) - 1, len(T_FACTORS)) - 1]
        margin = factor * statistics.stdev(gains) / math.sqrt(len(gains))
        print(f"B over A: {statistics.mean(gains):+.0f} Elo, +/- {margin:.0f} across the seeds")


if __name__ == "__main__":
    main()
