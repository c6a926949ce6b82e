"""Long calls into the C++ core: their messages, and Ctrl-C."""

import contextlib
import os
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait

from . import _core, _torch_threads
from ._errors import InputError

type StrPath = str | os.PathLike[str]

_PLAIN_LINE_SECONDS = 10
_ENDING_SIGNALS = signal.SIGTERM, signal.SIGUSR1, signal.SIGHUP


class _Console:
    """Notes, and below them a progress line: live on a terminal or in a notebook."""

    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._is_live = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._lock = threading.Lock()
        self._shown = 0
        self._last_plain_line = time.monotonic()

    def note(self, text: str) -> None:
        self._write(text, end="\n")

    def progress(self, line: str) -> None:
        if self._quiet:
            return
        if self._is_live:
            self._write(line[: shutil.get_terminal_size((200, 0)).columns - 1], end="")
        elif time.monotonic() - self._last_plain_line > _PLAIN_LINE_SECONDS:
            self._last_plain_line = time.monotonic()
            self.note(line)

    def clear(self) -> None:
        self._write("", end="")

    def _write(self, text: str, end: str) -> None:
        with self._lock:
            erase = "\r" + " " * self._shown + "\r" if self._shown else ""
            print(erase + text, end=end, file=sys.stderr, flush=True)
            self._shown = 0 if end else len(text)


def short_job() -> _core.Job:
    return _core.Job(_Console(quiet=True).note, lambda line: None)


def interruptibly[T](work: Callable[[_core.Job], T], quiet: bool = True) -> T:
    """Python hears Ctrl-C on its main thread alone, so the work goes to another.

    It is then stopped, and has saved what it can, before KeyboardInterrupt goes on its way.
    """
    console = _Console(quiet)
    job = _core.Job(console.note, console.progress)
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work(job))
        except BaseException as error:
            outcome.set_exception(error)

    with _saving_before_signals(job), _torch_threads.threads_restored():
        try:
            threading.Thread(target=run, name="shahmat").start()
            # A signal that the system gives to another thread does not end a wait.
            while not wait([outcome], 0.1).done:
                pass
            return outcome.result()
        finally:
            job.stop()
            outcome.exception()
            console.clear()


@contextlib.contextmanager
def _saving_before_signals(job: _core.Job) -> Iterator[None]:
    """One that would end the process, as a scheduler's does, ends it once the job has saved."""
    is_main = threading.current_thread() is threading.main_thread()
    fatal = [
        each for each in _ENDING_SIGNALS if is_main and signal.getsignal(each) == signal.SIG_DFL
    ]
    received = []

    def put_off(number: int, _: object) -> None:
        received.append(number)
        job.stop()

    for number in fatal:
        signal.signal(number, put_off)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
            raise SystemExit(128 + received[0])  # a container's first process ignores the signal


def check_range(name: str, value: float | None, least: float, most: float) -> None:
    if value is not None and not least <= value <= most:
        raise InputError(f"{name} must be from {least:g} to {most:g}, not {value!r}")


def threads_or_cores(threads: int | None) -> int:
    check_range("threads", threads, 1, 4096)
    return threads or _core.granted_cores()
