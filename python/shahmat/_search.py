from collections.abc import Iterable
from dataclasses import dataclass
from typing import overload

from ._jobs import check_range, interruptibly, threads_or_cores
from ._network import Network, NetworkLike
from ._positions import Position, boards_of, is_position

_USUAL_NODES = 1000


@dataclass(frozen=True, slots=True)
class Line:
    """One of the root's moves. Its scores are for the side that makes it."""

    move: str
    visits: int
    prior: float
    wdl: tuple[float, float, float]
    """Like `centipawns`, it is the position's own for a move with no visits."""
    centipawns: int
    mate: int | None
    """In moves, and negative if mated; None unless one is proven."""
    moves: list[str]
    """The move and what would follow; empty beyond the lines asked for."""


@dataclass(frozen=True, slots=True)
class SearchResult:
    lines: list[Line]
    """Every legal move, the best first."""
    nodes: int
    depth: int
    seconds: float

    @property
    def best_move(self) -> str:
        return self.lines[0].move

    @property
    def wdl(self) -> tuple[float, float, float]:
        """The chances of the side to move, after its best move."""
        return self.lines[0].wdl


@overload
def search(  # type: ignore[overload-overlap]
    network: NetworkLike,
    positions: Position,
    *,
    nodes: int | None = ...,
    seconds: float | None = ...,
    lines: int = ...,
    threads: int | None = ...,
) -> SearchResult: ...
@overload
def search(
    network: NetworkLike,
    positions: Iterable[Position],
    *,
    nodes: int | None = ...,
    seconds: float | None = ...,
    lines: int = ...,
    threads: int | None = ...,
) -> list[SearchResult]: ...
def search(
    network: NetworkLike,
    positions: Position | Iterable[Position],
    *,
    nodes: int | None = None,
    seconds: float | None = None,
    lines: int = 1,
    threads: int | None = None,
) -> SearchResult | list[SearchResult]:
    """The engine's search of one position, or of many side by side.

    Each ends at `nodes` or `seconds`, by default at 1,000 nodes, or when its result is proven.
    `lines` is UCI's MultiPV. For many calls, pass a `Network`, which is read only once.
    """
    check_range("nodes", nodes, 1, 1e9)
    check_range("seconds", seconds, 0.001, 1e6)
    check_range("lines", lines, 1, 256)
    nodes = _USUAL_NODES if nodes is None and seconds is None else nodes and int(nodes)
    boards, workers = boards_of(positions), threads_or_cores(threads)
    ready = network if isinstance(network, Network) else Network(network)
    found = interruptibly(
        lambda job: ready._evaluators.search(boards, nodes, seconds, lines, workers, job)
    )
    results = [
        SearchResult(
            [
                Line(move, visits, prior, (win, draw, loss), centipawns, mate or None, line)
                for move, visits, prior, (win, draw, loss), centipawns, mate, line in moves
            ],
            searched,
            depth,
            taken,
        )
        for moves, searched, depth, taken in found
    ]
    return results[0] if is_position(positions) else results
