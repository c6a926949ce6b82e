"""python -m shahmat: the program's commands, with PyTorch in place of LibTorch."""

import contextlib
import functools
import os
import shlex
import signal
import sys
import tempfile
from pathlib import Path

from . import _core
from ._errors import InputError
from ._named import Named, take_flags


def main(arguments: list[str]) -> int:
    # The commands handle signals as they do in the program.
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    named, words = take_flags(arguments)
    start = os.environ.get("SHAHMAT_LAUNCHER")
    launcher = shlex.join([start] if start and named.models else ["python", "-m", "shahmat"])
    with contextlib.ExitStack() as stack:
        first_network = None
        if named.models:
            from ._command_models import use_named

            first_network = stack.enter_context(use_named(named))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="shahmat-")))
        return _core.command_line(
            ["shahmat", *words],
            f"{launcher} {shlex.join(named.flags())}".rstrip(),
            functools.partial(_write_job_program, folder / "shahmat", named),
            first_network,
        )


def _write_job_program(path: Path, named: Named) -> Path:
    """A job starts in its run's directory, from which nothing may be imported: hence -P."""
    given = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    folders = [os.path.abspath(folder) for folder in given if folder]
    if named.has_module_names:
        folders.insert(0, os.getcwd())
    command = [sys.executable, "-P", "-m", "shahmat", *named.absolute().flags()]
    search_path = shlex.quote(os.pathsep.join(folders))
    path.write_text(
        f'#!/bin/sh\nexport PYTHONPATH={search_path}\nexec {shlex.join(command)} "$@"\n',
        errors="surrogateescape",
    )
    return path


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except InputError as error:
        print(f"shahmat: {error}", file=sys.stderr)
        sys.exit(2)
