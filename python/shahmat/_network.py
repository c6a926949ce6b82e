import contextlib
import functools
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Literal, overload

from . import _core, _torch_threads
from ._jobs import StrPath, interruptibly, short_job
from ._positions import Position, boards_of, is_position

if TYPE_CHECKING:
    from torch import nn

type NetworkLike = StrPath | Network | nn.Module
type Format = Literal["shahmat", "shahmat16", "lc0", "onnx"]

# Ctrl-C is heard between so many.
_POSITIONS_AT_ONCE = 512


@dataclass(frozen=True, slots=True)
class Evaluation:
    """A network's outputs for one position, for the side to move."""

    wdl: tuple[float, float, float]
    """The chances of a win, a draw and a loss."""
    policy: dict[str, float]
    """A probability for each legal move, by its UCI text."""
    moves_left: float
    """In plies."""

    @property
    def value(self) -> float:
        """The chance of a win less that of a loss."""
        return self.wdl[0] - self.wdl[2]


class Network:
    """A network, ready to evaluate.

    `source` is "builtin" or "builtin-small", a network's file (ours or Lc0's), a run (its newest
    network), or a `torch.nn.Module` with the weights that it has now. A stored module needs its
    code: give an instance as `model`, unless this process has trained it or has given it to
    `use_model`. `device` and `precision` are as the commands' flags.
    """

    def __init__(
        self,
        source: NetworkLike = "builtin",
        *,
        model: "nn.Module | None" = None,
        device: str = "auto",
        precision: str = "auto",
    ) -> None:
        self._own = _open(source)
        if model is not None:
            from ._known import check_fits, code_of

            check_fits(code_of(model), self._own)
        self._device = "cpu" if device == "auto" and not self._own.gains_from_a_gpu else device
        self._precision = precision

    @property
    def family(self) -> str:
        """ "sparse", "pieces", "resnet", "transformer", or "module" for a model of your own."""
        return self._own.family

    @property
    def steps(self) -> int:
        """Of its training."""
        return self._own.steps

    @property
    def positions(self) -> int:
        """That its training had been given."""
        return self._own.positions

    @property
    def from_zero(self) -> bool:
        """Whether it is known to have learned from the rules alone."""
        return self._own.from_zero

    @overload
    def evaluate(self, positions: Position) -> Evaluation: ...  # type: ignore[overload-overlap]
    @overload
    def evaluate(self, positions: Iterable[Position]) -> list[Evaluation]: ...
    def evaluate(self, positions: Position | Iterable[Position]) -> Evaluation | list[Evaluation]:
        """Its outputs, with no search, for one position or for a batch of them."""
        with _torch_threads.with_own_threads():
            results = [
                Evaluation((win, draw, loss), policy, moves_left)
                for part in batched(boards_of(positions), _POSITIONS_AT_ONCE)
                for (win, draw, loss), policy, moves_left in self._evaluators.evaluate(part)
            ]
        return results[0] if is_position(positions) else results

    def module(self) -> "nn.Module":
        """A new `torch.nn.Module` with its weights, on the CPU and in `eval()` mode."""
        from ._known import module_of

        return module_of(self._own, "cpu").model

    def save(self, path: StrPath, format: Format | None = None) -> None:
        """Writes it as `net export` does. It replaces only a file of the same format.

        By default that is ONNX for a name in .onnx, Lc0's for one in .gz, and otherwise ours.
        """
        chosen = format or {".onnx": "onnx", ".gz": "lc0"}.get(Path(path).suffix, "shahmat")
        with name_of(self) as name:
            interruptibly(lambda job: _core.export_network(name, chosen, path, job))

    def __repr__(self) -> str:
        return f"<shahmat.Network: {self._own.description}>"

    @functools.cached_property
    def _evaluators(self) -> _core.Evaluators:
        return _core.Evaluators(self._own, self._device, self._precision, short_job())


def _open(source: NetworkLike) -> _core.Network:
    if isinstance(source, Network):
        return source._own
    if isinstance(source, str | os.PathLike):
        return _core.open_network(source, short_job())
    if not hasattr(source, "state_dict"):
        raise TypeError(f"a network is a path, a Network or a Module, not {type(source).__name__}")
    from ._known import network_of

    return network_of(source)


@contextlib.contextmanager
def name_of(network: NetworkLike) -> Iterator[str]:
    """What the commands would call it. One that is in memory gets a file meanwhile."""
    if isinstance(network, str | os.PathLike):
        yield os.fspath(network)
        return
    with tempfile.TemporaryDirectory(prefix="shahmat-") as folder:
        path = Path(folder, "network.net")
        _open(network).write(path)
        yield str(path)
