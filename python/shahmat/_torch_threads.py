"""How many threads PyTorch gives to each of ours. It is imported only once it is needed."""

import contextlib
import sys
import threading
from collections.abc import Iterator

_usual_threads: list[int] = []
_callers: set[int] = set()


def use_threads(threads: int) -> None:
    import torch

    if threading.get_ident() in _callers:
        return
    present = torch.get_num_threads()
    if not _usual_threads:
        _usual_threads.append(present)
    if present != threads:
        torch.set_num_threads(threads)


@contextlib.contextmanager
def with_own_threads() -> Iterator[None]:
    """A search's thread has one core, but the user's own keeps all that PyTorch gives it."""
    _callers.add(threading.get_ident())
    try:
        yield
    finally:
        _callers.discard(threading.get_ident())


@contextlib.contextmanager
def threads_restored() -> Iterator[None]:
    """PyTorch's count of threads is a thread's own, but also the default of later ones."""
    if sys.modules.get("torch"):
        _usual_threads[:] = [sys.modules["torch"].get_num_threads()]
    try:
        yield
    finally:
        if _usual_threads:
            sys.modules["torch"].set_num_threads(_usual_threads[0])
