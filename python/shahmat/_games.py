import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from . import _core
from ._errors import InputError
from ._jobs import StrPath, check_range, interruptibly, threads_or_cores
from ._network import NetworkLike, name_of

type Settings = Mapping[str, bool | int | float | str | Settings]


@dataclass(frozen=True, slots=True)
class Target:
    """What a game holds of the position before one of its moves."""

    train: bool
    """False for a move that is not learned from, such as a random one of the opening."""
    simulations: int
    wdl: tuple[float, float, float] | None
    """The search's value, for the side to move; None if there was no search."""
    policy: dict[str, float]
    """By UCI move; empty if there is no target."""


@dataclass(frozen=True, slots=True)
class Game:
    id: str
    fen: str
    """Of its first position."""
    chess960: bool
    moves: list[str]
    result: str
    """ "1-0", "0-1", "1/2-1/2" or "*"."""
    ending: str | None
    targets: list[Target] = field(repr=False)
    pgn: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class GameFolder:
    """What was added to a folder of games. It can stand for the folder's path."""

    path: Path
    games: int
    positions: int

    def __fspath__(self) -> str:
        return str(self.path)


def dotted(settings: Settings | None) -> dict[str, object]:
    """With {"learner": {"batch": 64}} as {"learner.batch": 64}."""
    flat: dict[str, object] = {}
    for key, value in (settings or {}).items():
        if isinstance(value, Mapping):
            flat |= {f"{key}.{inner}": each for inner, each in dotted(value).items()}
        else:
            flat[key] = value
    return flat


def paths_of(source: StrPath | Iterable[StrPath]) -> list[StrPath]:
    paths = [source] if isinstance(source, str | os.PathLike) else list(source)
    if not paths:
        raise InputError("no path was given")
    return paths


def games(source: StrPath | Iterable[StrPath]) -> Iterator[Game]:
    """Every game of some runs, folders of games, or shards."""
    shards = _core.shards_of(paths_of(source))
    return (_game_of(*texts) for shard in shards for texts in _core.games_in(shard))


def _game_of(line: str, pgn: str) -> Game:
    fields = json.loads(line, parse_int=float)
    targets = [
        Target(ply["train"], int(ply["simulations"]), ply["wdl"] and (*ply["wdl"],), ply["policy"])
        for ply in fields["targets"]
    ]
    names = ("id", "fen", "chess960", "moves", "result", "ending")
    return Game(**{name: fields[name] for name in names}, targets=targets, pgn=pgn)


def selfplay(
    network: NetworkLike,
    out: StrPath,
    *,
    games: int | None = None,
    minutes: float | None = None,
    positions: int | None = None,
    settings: Settings | None = None,
    config: StrPath | None = None,
    seed: int | None = None,
    threads: int | None = None,
    device: str = "auto",
    precision: str = "auto",
    quiet: bool = False,
) -> GameFolder:
    """Plays games with a fixed network into the folder `out`, until the first limit or Ctrl-C.

    `settings` are a run's, such as {"search.simulations": 64}, and `config` a preset or a file.
    """
    check_range("games", games, 1, 1e9)
    with name_of(network) as name:
        played, searched = interruptibly(
            lambda job: _core.selfplay(
                job,
                network=name,
                out=out,
                games=games,
                minutes=minutes,
                positions=positions,
                settings=dotted(settings),
                config=config,
                seed=seed,
                threads=threads_or_cores(threads),
                device=device,
                precision=precision,
            ),
            quiet,
        )
    return GameFolder(Path(out), played, searched)


def import_games(
    source: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    min_rating: int | None = None,
    quiet: bool = False,
) -> GameFolder:
    """Adds PGN, or Lc0's V6 records, to the folder `out`, as `data import` does.

    Games that are there already are not added again. Bad ones are skipped, with a note.
    """
    paths = paths_of(source)
    added, positions = interruptibly(
        lambda job: _core.import_games(paths, out, min_rating, job), quiet
    )
    return GameFolder(Path(out), added, positions)
