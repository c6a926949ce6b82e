import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch.distributed as dist
from torch import nn
from torch.utils.data import IterableDataset, get_worker_info

from . import _core
from ._batch import Batch, stored_name
from ._errors import InputError
from ._games import Settings, dotted, paths_of
from ._jobs import StrPath, check_range, short_job
from ._models import encoding_of


class Dataset(IterableDataset[Batch]):
    """Batches of positions with the learner's own targets. A pass has each position once.

    `source` is a run, for the window that its learner last saved, or else folders of games, shards,
    or with `whole=True` runs, for all their games. `encoding` is a name, or a model whose encoding
    is wanted. `held_out=True` gives the games that no learner trains on. `augment` mirrors and
    turns boards where the rules allow; by default it follows the run, and held-out games have none.
    `settings` change the run's, such as {"window.value_lambda": 1.0} for the games' results.

    Give it to a `DataLoader` with `batch_size=None`. Workers share a pass, and so do the ranks of
    `torch.distributed`, which all get as many batches. Each pass has a new order; with both ranks
    and workers, call `set_epoch` for that. Games beyond `window.max` positions are read a part at a
    time, and then it has no `len`.
    """

    def __init__(
        self,
        source: StrPath | Iterable[StrPath],
        batch_size: int = 1024,
        *,
        encoding: str | nn.Module = "planes",
        held_out: bool = False,
        augment: bool | None = None,
        whole: bool = False,
        settings: Settings | None = None,
        seed: int = 0,
        rank: int | None = None,
        world_size: int | None = None,
    ) -> None:
        check_range("batch_size", batch_size, 1, 1 << 20)
        check_range("seed", seed, 0, 2**63)
        self.batch_size, self.held_out, self.seed = batch_size, held_out, seed
        self.encoding = encoding_of(encoding)
        self._encoder = stored_name(self.encoding)
        has_group = dist.is_available() and dist.is_initialized()
        self.rank = (dist.get_rank() if has_group else 0) if rank is None else rank
        size = (dist.get_world_size() if has_group else 1) if world_size is None else world_size
        self.world_size = size
        check_range("rank", self.rank, 0, self.world_size - 1)

        paths = paths_of(source)
        saved = _core.learners_window(paths[0], short_job()) if len(paths) == 1 else None
        self._toml, self._settings = saved[1] if saved else "", dotted(settings)
        self._shards = saved[0] if saved and not whole else _core.shards_of(paths)
        self._epoch, self._epoch_is_set = 0, False
        first, rest = self._load(self._shards)
        self._fits_memory = not rest
        self._window = first if self._fits_memory else None
        self.augment = first.augments and not held_out if augment is None else augment
        if self._fits_memory and first.size(held_out) < self.world_size:
            kind = "held-out " if held_out else ""
            raise InputError(f"{paths[0]} has {first.size(held_out)} {kind}positions: too few")

    def set_epoch(self, epoch: int) -> None:
        """Chooses the order of the next pass, as for `DistributedSampler`."""
        self._epoch, self._epoch_is_set = epoch, True

    def __len__(self) -> int:
        if not self._fits_memory:
            raise TypeError("these games exceed window.max, so their positions are not counted")
        share = self._whole_window().size(self.held_out) // self.world_size
        return -(-share // self.batch_size)

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        number, workers = (worker.id, worker.num_workers) if worker else (0, 1)
        # A worker has a copy, whose count of passes is lost; but the loader's seed is new for each.
        is_copy = worker is not None and self.world_size == 1 and not self._epoch_is_set
        loaders_seed = worker.seed - worker.id if worker and is_copy else 0
        random = np.random.default_rng([self.seed, self._epoch, loaders_seed])
        self._epoch += 1
        return self._batches(random, number, workers)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_window": None}

    def _batches(self, random: np.random.Generator, worker: int, workers: int) -> Iterator[Batch]:
        for window in self._windows(random):
            order = random.permutation(window.size(self.held_out)).view(np.uint64)
            own = order[self.rank :: self.world_size][: len(order) // self.world_size].copy()
            seed = int(random.integers(2**62)) + self.rank * len(order)
            for start in range(0, len(own), self.batch_size)[worker::workers]:
                numbers = own[start : start + self.batch_size]
                arrays = window.gather(
                    self.held_out, numbers, self.augment, seed + start, self._encoder
                )
                yield Batch(self.encoding, arrays)

    def _windows(self, random: np.random.Generator) -> Iterator[_core.Window]:
        if self._fits_memory:
            yield self._whole_window()
            return
        rest = [self._shards[number] for number in random.permutation(len(self._shards))]
        while rest:
            window, rest = self._load(rest)
            yield window

    def _whole_window(self) -> _core.Window:
        if self._window is None:
            self._window, _ = self._load(self._shards)
        return self._window

    def _load(self, shards: list[Path]) -> tuple[_core.Window, list[Path]]:
        """Returns the shards that did not fit too."""
        window = _core.Window(self._toml, self._settings)
        for number, shard in enumerate(shards):
            if window.is_full:
                return window, shards[number:]
            try:
                window.add(shard)
            except InputError as error:
                warnings.warn(f"skipped a shard: {error}", stacklevel=3)
        return window, []
