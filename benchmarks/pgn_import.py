"""Times `data import` against `pgn-extract -Wuci`, and measures its memory.

./run exec python benchmarks/pgn_import.py [--pgn FILE] [--repeats 5]
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from program import SHAHMAT

DISTINCT_GAMES = 10_000


def copies(text: bytes, times: int) -> Iterator[bytes]:
    """Each with a round of its own, since an import takes a game only once."""
    return (text.replace(b'[Round "?"]', b'[Round "%d"]' % copy) for copy in range(times))


def measure(
    command: Sequence[str | Path], text: bytes = b"", times: int = 0
) -> tuple[float, float]:
    """Seconds on one core, and peak megabytes. The text is piped in so many times."""
    with tempfile.NamedTemporaryFile("r") as figures:
        timed = ["time", "-f", "%M", "-o", figures.name, *command]
        core = min(os.sched_getaffinity(0))
        start = time.monotonic()
        with subprocess.Popen(
            timed,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: os.sched_setaffinity(0, {core}),
        ) as process:
            assert process.stdin
            process.stdin.writelines(copies(text, times))
        if process.returncode != 0:
            raise SystemExit(f"{command[0]} failed")
        return time.monotonic() - start, int(figures.read()) / 1024


def own_games(folder: Path) -> bytes:
    play = ["selfplay", "--net", "builtin", "--games", str(DISTINCT_GAMES), "--seed", "1"]
    subprocess.run([SHAHMAT, *play, "--out", folder / "own"], check=True, capture_output=True)
    return subprocess.check_output([SHAHMAT, "data", "export", folder / "own", "--format", "pgn"])


def with_clocks(text: bytes) -> bytes:
    """As lichess writes them: a clock after every move."""
    move = rb"(?<=[ \n])((?:[NBRQK]?[a-h1-8x]*[a-h][1-8]|O-O)[-O=NBRQ+#]*)(?=\s)"
    return re.sub(move, rb"\1 { [%clk 0:03:00] }", text)


def compare(name: str, pgn: Path, folder: Path, repeats: int) -> None:
    peer = shutil.which("pgn-extract", path=os.environ["PATH"] + ":/usr/games")
    if not peer:
        raise SystemExit("pgn-extract is not installed")
    pairs = []
    for _ in range(repeats):
        ours, _ = measure([SHAHMAT, "data", "import", pgn, "--out", folder / "out"])
        theirs, _ = measure([peer, "-s", "-Wuci", "-o", os.devnull, pgn])
        shutil.rmtree(folder / "out")
        pairs.append((ours, theirs))
    ratios = sorted(theirs / ours for ours, theirs in pairs)
    ours, theirs = (statistics.median(column) for column in zip(*pairs, strict=True))
    print(
        f"{name}: {pgn.stat().st_size / 1e6:.0f} MB in {ours:.2f} s, pgn-extract {theirs:.2f} s: "
        f"{statistics.median(ratios):.1f} times as fast ({ratios[0]:.1f} to {ratios[-1]:.1f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pgn", type=Path, help="default: the shipped network's own games")
    parser.add_argument("--repeats", type=int, default=5)
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if flags.pgn:
            compare(flags.pgn.name, flags.pgn, folder, flags.repeats)
            return
        text = own_games(folder)
        for kind, form in (("moves alone", text), ("with clocks", with_clocks(text))):
            (folder / "games.pgn").write_bytes(b"".join(copies(form, 5)))
            compare(
                f"{5 * DISTINCT_GAMES} games, {kind}", folder / "games.pgn", folder, flags.repeats
            )
        for games in (100_000, 1_000_000):
            command: list[str | Path] = [SHAHMAT, "data", "import", "-", "--out", folder / "out"]
            seconds, megabytes = measure(command, text, games // DISTINCT_GAMES)
            shutil.rmtree(folder / "out")
            print(f"{games} games from a pipe: {seconds:.1f} s, at most {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
