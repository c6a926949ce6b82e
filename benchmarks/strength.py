"""Trains from zero, plays Stockfish at fixed nodes, and plots strength against training time."""

import argparse
import json
import math
from pathlib import Path
from typing import NamedTuple

from program import Report, book_flags, match, output, summary

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 640, 320, 64, 24, 40, 48


class Point(NamedTuple):
    minutes: float
    result: Report


def timed_networks(run: Path) -> list[tuple[float, Path]]:
    """Oldest first, with the minutes of training that each has had."""
    files = sorted(run.glob("metrics/*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    minutes = {row["step"]: row["run/seconds"] / 60 for row in rows if "run/seconds" in row}
    steps = {int(path.stem.split("-")[1]): path for path in sorted(run.glob("nets/*.net"))}
    return [(minutes[step], path) for step, path in sorted(steps.items()) if step in minutes]


def halvings(networks: list[tuple[float, Path]], count: int) -> list[tuple[float, Path]]:
    """The last, and those nearest to a half of its time, a quarter, and so on."""
    wanted = [networks[-1][0] / 2**i for i in range(count)]
    return sorted({min(networks, key=lambda each: abs(each[0] - time)) for time in wanted})


def plot(points: list[Point], title: str) -> str:
    figures = [point.result[key] for point in points for key in ("elo", "elo_low", "elo_high")]
    known = [figure for figure in figures if figure is not None]
    # An open end runs to the edge, which then lies beyond every figure.
    room = 100 if None in figures else 0
    low = 100 * math.floor(min([0, *known]) / 100) - room
    high = 100 * math.ceil(max([1, *known]) / 100) + room
    first, last = math.log(points[0].minutes / 1.2), math.log(points[-1].minutes * 1.2)

    def x(minutes: float) -> str:
        return f"{LEFT + (WIDTH - LEFT - RIGHT) * (math.log(minutes) - first) / (last - first):.1f}"

    def y(elo: float) -> str:
        return f"{TOP + (HEIGHT - TOP - BOTTOM) * (high - elo) / (high - low):.1f}"

    def text(across: object, down: object, words: str, anchor: str = "middle") -> str:
        return f'<text x="{across}" y="{down}" dy="4" text-anchor="{anchor}">{words}</text>'

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(WIDTH / 2, 18, title),
        text(WIDTH / 2, HEIGHT - 12, "minutes of training from zero"),
    ]
    for elo in range(low, high + 1, 100):
        shade = "#ddd" if elo else "#555"
        parts.append(f'<path d="M{LEFT} {y(elo)}H{WIDTH - RIGHT}" stroke="{shade}"/>')
        parts.append(text(LEFT - 8, y(elo), f"{elo:+}" if elo else "0", "end"))
    parts.append('<g stroke="#1a62ad" stroke-width="2" fill="#1a62ad">')
    dots = [(x(minutes), y(each["elo"])) for minutes, each in points if each["elo"] is not None]
    curve = " ".join(f"{across},{down}" for across, down in dots)
    parts.append(f'<polyline points="{curve}" fill="none"/>')
    for minutes, result in points:
        bottom = low if result["elo_low"] is None else result["elo_low"]
        top = high if result["elo_high"] is None else result["elo_high"]
        parts.append(f'<path d="M{x(minutes)} {y(bottom)}V{y(top)}"/>')
    parts += [f'<circle cx="{across}" cy="{down}" r="3"/>' for across, down in dots]
    parts.append("</g>")
    parts += [text(x(each), HEIGHT - BOTTOM + 14, f"{each:.3g}") for each, _ in points]
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="strength", description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--run", type=Path, help="default: runs/strength-MINUTES-SEED; it resumes")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    limit = parser.add_mutually_exclusive_group()
    limit.add_argument("--nodes", type=int, default=10000, help="ours, a move")
    limit.add_argument("--movetime", type=int, help="our milliseconds a move")
    parser.add_argument("--stockfish-nodes", type=int, default=2000)
    parser.add_argument("--games", type=int, default=400, help="of the last network")
    parser.add_argument("--earlier-games", type=int, default=100, help="of each earlier one")
    parser.add_argument("--points", type=int, default=4, help="each at half the time of the next")
    parser.add_argument("--book", help="openings for the matches")
    parser.add_argument("--plot", type=Path, help="default: strength.svg in the run")
    options = parser.parse_args()
    if options.plot and options.plot.is_file() and b"<svg" not in options.plot.read_bytes()[:1000]:
        parser.error(f"{options.plot} holds something other than an SVG picture")

    run = options.run or Path(f"runs/strength-{options.minutes:g}-{options.seed}")
    threads = f"--threads={options.threads}"
    training = [f"--minutes={options.minutes}", f"--seed={options.seed}", "--device=cpu", threads]
    output("train", "--run", run, *training, *(f"--set={each}" for each in options.set))

    ours = f"movetime={options.movetime}" if options.movetime else f"nodes={options.nodes}"
    stockfish = f"uci:stockfish,nodes={options.stockfish_nodes}"
    networks = halvings(timed_networks(run), options.points)
    points = []
    for minutes, network in networks:
        games = options.games if network == networks[-1][1] else options.earlier_games
        result = match(f"{network},{ours}", stockfish, games, threads, *book_flags(options.book))
        print(f"{minutes:.1f} minutes: {result['score']:.1%}, {summary(result)}", flush=True)
        points.append(Point(minutes, result))
    effort = f"{options.movetime} ms" if options.movetime else f"{options.nodes:,} nodes"
    title = f"Elo at {effort} a move, against Stockfish at {options.stockfish_nodes:,} nodes"
    path = options.plot or run / "strength.svg"
    path.write_text(plot(points, title))
    print(path)


if __name__ == "__main__":
    main()
