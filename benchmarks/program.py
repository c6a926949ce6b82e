"""Runs the built program for the benchmarks."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

BUILD = Path(os.environ.get("SHAHMAT_BUILD", Path(__file__).resolve().parents[1] / "build"))
SHAHMAT = str(BUILD / "bin/shahmat")
ENGINE = str(BUILD / "bin/shahmat-engine")

Report = dict[str, Any]


def output(*arguments: object, program: str = SHAHMAT) -> str:
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr.strip().rsplit("\n", 1)[-1])
    return done.stdout


def report(*arguments: object) -> Report:
    result: Report = json.loads(output(*arguments, "--json"))
    return result


def match(first: object, second: object, games: int, *flags: object) -> Report:
    return report("match", first, second, f"--games={games}", "--restart", *flags)


def summary(result: Report) -> str:
    elo, low, high = (result[key] for key in ("elo", "elo_low", "elo_high"))
    if low is not None and high is not None:
        interval = f"{low:+.0f} to {high:+.0f}"
    elif low is not None:
        interval = f"above {low:+.0f}"
    else:
        interval = "unknown" if high is None else f"below {high:+.0f}"
    text = "+{wins} ={draws} -{losses}, Elo ".format(**result)
    text += interval if elo is None else f"{elo:+.0f} ({interval})"
    return text + ("; the book had no more different games" if result["exhausted"] else "")


def book_flags(book: str | None) -> list[str]:
    """Random openings by default, which no network of ours has had a hand in."""
    return ["--book", book] if book else ["--random-openings"]
