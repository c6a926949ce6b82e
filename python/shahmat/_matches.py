import math
from dataclasses import dataclass, field
from typing import Any

from . import _core
from ._errors import InputError
from ._jobs import StrPath, check_range, interruptibly, threads_or_cores
from ._network import NetworkLike, name_of


@dataclass(frozen=True, slots=True)
class MatchResult:
    """For the first player. An Elo is infinite where the games set it no bound."""

    games: int
    wins: int
    draws: int
    losses: int
    score: float
    elo: float
    elo_low: float
    """With `elo_high`, the 95% interval."""
    elo_high: float
    report: dict[str, Any] = field(repr=False)
    """All that `match --json` prints, such as the SPRT's verdict and any forfeits."""


def match(
    first: NetworkLike,
    second: NetworkLike,
    *,
    games: int | None = None,
    nodes: int | None = None,
    movetime: int | None = None,
    tc: str | None = None,
    sprt: tuple[float, float] | None = None,
    adjudicate: bool = False,
    chess960: bool = False,
    book: StrPath | None = None,
    random_openings: bool = False,
    pgn: StrPath | None = None,
    seed: int = 1,
    threads: int | None = None,
    device: str = "auto",
    precision: str = "auto",
    quiet: bool = False,
) -> MatchResult:
    """Plays a match, by default of 100 games at 1,000 nodes a move.

    A player is a network or a module, or any text that the command `match` takes, such as
    "random" or "uci:stockfish,nodes=2000". The options are that command's flags: `movetime` is in
    milliseconds, and `sprt` is its two Elo bounds. After Ctrl-C the same call resumes a match of
    stored players.
    """
    check_range("games", games, 1, 1e8)
    check_range("nodes", nodes, 1, 1e9)
    check_range("movetime", movetime, 1, 1e9)
    if sum(limit is not None for limit in (nodes, movetime, tc)) > 1:
        raise InputError("give only one of nodes, movetime and tc")
    if book is not None and random_openings:
        raise InputError("give only one of book and random_openings")
    if sprt is not None and not -1000 <= sprt[0] < sprt[1] <= 1000:
        raise InputError(f"sprt is two rising Elo bounds from -1000 to 1000, not {sprt!r}")
    terms = {"nodes": nodes, "movetime": movetime, "tc": tc, "sprt": sprt, "adjudicate": adjudicate}
    with name_of(first) as first_name, name_of(second) as second_name:
        report = interruptibly(
            lambda job: _core.match(
                job,
                first=first_name,
                second=second_name,
                games=games,
                **terms,
                terms=repr(terms),
                chess960=chess960,
                book=book,
                random_openings=random_openings,
                pgn=pgn,
                seed=seed,
                threads=threads_or_cores(threads),
                device=device,
                precision=precision,
            ),
            quiet,
        )
    open_ends = {
        "elo": math.copysign(math.inf, report["score"] - 0.5),
        "elo_low": -math.inf,
        "elo_high": math.inf,
    }
    figures = report | {name: end for name, end in open_ends.items() if report[name] is None}
    names = ("games", "wins", "draws", "losses", "score", *open_ends)
    return MatchResult(**{name: figures[name] for name in names}, report=report)
