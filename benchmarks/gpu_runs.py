#!/usr/bin/env python3
"""Which network should this GPU train? Short real runs, and matches against the first of them.

Each row is printed when it is known, and a step that fails or overruns does not end the others.
"""

import argparse
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

from program import SHAHMAT, Report, summary

SECONDS_TO_START_AND_SAVE = 25
SECONDS_TO_STOP = 10
ON_A_GPU = {
    "presets": ["sparse", "gpu", "warm", "resnet"],
    "seconds": 75,
    "match_seconds": 20,
    "games": 200,
}
ON_THE_CPU = {"presets": ["sparse", "resnet-tiny"], "seconds": 15, "match_seconds": 20, "games": 4}


class StepFailed(Exception):
    pass


def within(seconds: float, run: Path, *arguments: object) -> str:
    """A program that overruns is asked to stop, so that it still gives what it has."""
    command = [SHAHMAT, *map(str, arguments)]
    log = run.parent / f"{run.name}.log"
    with (
        log.open("a") as notes,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=notes, text=True) as process,
    ):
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
        last_words = log.read_text(errors="replace").strip().rpartition("\n")[2]
        raise StepFailed(f"`{arguments[0]}` ended with status {process.returncode}: {last_words}")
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
    within(seconds, run, "train", "--run", run, "--config", preset, *budget)
    status: Report = json.loads(within(10, run, "status", "--run", run, "--json"))
    if status["steps"] == 0:
        raise StepFailed("it took no step")
    row(preset, f"{60 * status['minutes']:.0f}", status["positions"], status["steps"])


def play(run: Path, opponent: object, limit: list[object], options: argparse.Namespace) -> str:
    flags = ["--games", options.games, "--adjudicate", "--device", options.device, *limit]
    try:
        command = ["match", run, opponent, *flags, "--restart", "--json"]
        text = within(options.match_seconds, run, *command)
    except StepFailed as failure:
        return f"FAILED: {failure}"
    result: Report = json.loads(text or "{}")
    return summary(result) if result.get("games") else "FAILED: no pair of games ended in time"


def read_options() -> argparse.Namespace:
    def defaults(name: str) -> str:
        return f"by default {ON_A_GPU[name]}, or with --device cpu {ON_THE_CPU[name]}"

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", help=f"or files of settings; {defaults('presets')}")
    parser.add_argument("--device", default="cuda", help="as for train; cpu rehearses it")
    parser.add_argument("--seconds", type=float, help=f"of each run; {defaults('seconds')}")
    parser.add_argument("--match-seconds", type=float, help=f"at most; {defaults('match_seconds')}")
    parser.add_argument("--games", type=int, help=f"of a match, at most; {defaults('games')}")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path(time.strftime("runs/gpu-%Y%m%d-%H%M%S")),
        help="a new folder for the runs and their logs; by default runs/gpu-DATE-TIME",
    )
    options = parser.parse_args()
    for name, default in (ON_THE_CPU if options.device == "cpu" else ON_A_GPU).items():
        given = getattr(options, name)
        if given in (None, []):
            setattr(options, name, default)
        elif name != "presets" and not 0 < given < float("inf"):
            parser.error(f"--{name.replace('_', '-')} must be above 0, not {given}")
    try:
        options.out.mkdir(parents=True)
    except OSError as error:
        parser.error(f"cannot make the folder {options.out}: {error.strerror}")
    return options


def main() -> int:
    options = read_options()
    print(f"The runs and their logs are in {options.out}.")
    runs: list[tuple[str, Path]] = []
    table("Preset", "Seconds", "Positions", "Steps")
    for number, preset in enumerate(options.presets):
        run = options.out / f"{number + 1}-{Path(preset).stem}"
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
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
