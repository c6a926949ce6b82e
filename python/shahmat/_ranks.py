"""The learner's ranks as torch.distributed's default group."""

from collections.abc import Callable, Iterable
from datetime import timedelta

import torch
import torch.distributed as dist
from torch import Tensor

from . import _core


class _Store(dist.Store):  # type: ignore[misc, name-defined]
    """Ours, which only the run's own ranks can reach. PyTorch's TCPStore is open to anyone."""

    def __init__(self, own: _core.Store) -> None:
        super().__init__()
        self._own = own

    def set(self, key: str, value: str | bytes) -> None:
        self._own.set(key, list(value.encode() if isinstance(value, str) else value))

    def get(self, key: str) -> bytes:
        return bytes(self._own.get(key))

    def add(self, key: str, value: int) -> int:
        return self._own.add(key, value)

    def check(self, keys: list[str]) -> bool:
        return all(map(self._own.has, keys))

    def wait(self, keys: list[str], timeout: timedelta | None = None) -> None:
        for key in keys:
            self._own.get(key)

    def delete_key(self, key: str) -> bool:
        return self._own.remove(key)

    def clone(self) -> "_Store":
        return self


def join(own: _core.Store, rank: int, size: int, device: str) -> Callable[[], None]:
    """Returns how to leave."""
    stores = [_Store(own)]  # the group keeps only its C++ half alive
    if device != "cpu":
        torch.cuda.set_device(device)
    backend = "gloo" if device == "cpu" else "nccl"
    dist.init_process_group(backend, store=stores[0], rank=rank, world_size=size)

    def leave() -> None:
        dist.destroy_process_group()
        stores.clear()

    return leave


def take_from_first(tensors: Iterable[Tensor]) -> bool:
    """Returns whether any differed."""
    differed = False
    for tensor in tensors:
        firsts = tensor.detach().clone(memory_format=torch.contiguous_format)
        dist.broadcast(firsts.flatten().view(torch.uint8), 0)
        differed = differed or not firsts.equal(tensor)
        tensor.detach().copy_(firsts)
    return differed


def first_ranks_bytes(own: bytes, device: torch.device) -> bytes:
    length = torch.tensor([len(own)], device=device)
    dist.broadcast(length, 0)
    room = bytearray(own) if dist.get_rank() == 0 else bytearray(int(length))
    shared = torch.frombuffer(room, dtype=torch.uint8).to(device)
    dist.broadcast(shared, 0)
    return shared.cpu().numpy().tobytes()


def count(own: int, device: torch.device) -> int:
    total = torch.tensor([own], device=device)
    dist.all_reduce(total)
    return int(total)
