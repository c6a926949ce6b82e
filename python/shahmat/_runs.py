import json
from pathlib import Path
from typing import Any

from . import _core
from ._jobs import StrPath, check_range


class Run:
    """A run's directory, which may be in use. It can stand for its path, and so for its network."""

    def __init__(self, path: StrPath = "runs/default") -> None:
        self.path = Path(path)
        self.status()

    def status(self) -> dict[str, Any]:
        """What `status --json` prints."""
        status: dict[str, Any] = json.loads(_core.status(self.path))
        return status

    def metrics(self, rows: int = 1000) -> list[dict[str, float]]:
        """About so many of the rows that TensorBoard plots, spread over the run, each by name."""
        check_range("rows", rows, 1, 1e12)
        metrics: list[dict[str, float]] = json.loads(_core.metrics(self.path, rows))
        return metrics

    @property
    def elo(self) -> float | None:
        """Of its newest rated network, on the scale of docs/ratings.md."""
        elo: float | None = self.status()["elo"]
        return elo

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"
