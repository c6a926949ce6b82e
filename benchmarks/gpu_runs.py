#!/usr/bin/env python3
"""Which network should this GPU train? Short real runs, and matches against the first of them.

Each row is printed when it is known, and a step that fails or overruns does not end the others.
"""

import argparse
import json
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from program import SHAHMAT, Report, summary

SECONDS_TO_START_AND_SAVE = 25
SECONDS_TO_STOP = 10


class StepFailed(Exception):
    pass


def within(seconds: float, *arguments: object) -> str:
    """A program that overruns is asked to stop, so that it still gives what it has."""
    command = [SHAHMAT, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            text = process.communicate(timeout=seconds)[0]
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGINT)
            try:
                return process.communicate(timeout=SECONDS_TO_STOP)[0]
            except subprocess.TimeoutExpired:
                process.kill()
                raise StepFailed(f"`{arguments[0]}` hung") from None
    if process.returncode != 0:
        raise StepFailed(f"`{arguments[0]}` ended with status {process.returncode}")
    return text


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def train(preset: str, run: Path, options: argparse.Namespace) -> None:
    budget = ["--minutes", options.seconds / 60, "--seed", 1, "--device", options.device]
    seconds = options.seconds + SECONDS_TO_START_AND_SAVE
    within(seconds, "train", "--run", run, "--config", preset, *budget)
    status: Report = json.loads(within(10, "status", "--run", run, "--json"))
    if status["steps"] == 0:
        raise StepFailed("it took no step")
    row(preset, f"{60 * status['minutes']:.0f}", status["positions"], status["steps"])


def play(run: Path, opponent: object, limit: list[object], options: argparse.Namespace) -> str:
    flags = ["--games", options.games, "--adjudicate", "--device", options.device, *limit]
    try:
        text = within(options.match_seconds, "match", run, opponent, *flags, "--restart", "--json")
    except StepFailed as failure:
        return f"FAILED: {failure}"
    result: Report = json.loads(text or "{}")
    return summary(result) if result.get("games") else "FAILED: no pair of games ended in time"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=["sparse", "resnet", "warm", "consumer-gpu"])
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--seconds", type=float, default=75, help="of each run")
    parser.add_argument("--match-seconds", type=float, default=20, help="after which one stops")
    parser.add_argument("--games", type=int, default=200, help="of a match, at most")
    parser.add_argument("--out", type=Path, help="a new folder in which to keep the runs")
    options = parser.parse_args()
    if options.out and options.out.exists():
        parser.error(f"{options.out} exists already")

    with tempfile.TemporaryDirectory() as scratch:
        runs: list[tuple[str, Path]] = []
        table("Preset", "Seconds", "Positions", "Steps")
        for number, preset in enumerate(options.presets):
            run = (options.out or Path(scratch)) / f"{number + 1}-{Path(preset).stem}"
            try:
                train(preset, run, options)
                runs.append((preset, run))
            except StepFailed as failure:
                row(preset, f"FAILED: {failure}")

        passed = len(runs) == len(options.presets)
        if len(runs) > 1:
            table(f"Against {runs[0][0]}", "At 20 ms a move", "At 100 nodes")
        for preset, run in runs[1:]:
            limits: list[list[object]] = [["--movetime", 20], ["--nodes", 100]]
            results = [play(run, runs[0][1], limit, options) for limit in limits]
            row(preset, *results)
            passed = passed and not any(text.startswith("FAILED") for text in results)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
