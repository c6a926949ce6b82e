"""The flags by which a user names code: --model, --step and --compile."""

import contextlib
import functools
import importlib
import importlib.util
import os
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import Any

from ._errors import InputError


@dataclass(frozen=True)
class Named:
    models: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    compile: bool = False

    def flags(self) -> list[str]:
        return [
            *(f"--model={each}" for each in self.models),
            *(f"--step={each}" for each in self.steps),
            *(["--compile"] if self.compile else []),
        ]

    @property
    def has_module_names(self) -> bool:
        return not all(map(_names_a_file, self.models + self.steps))

    def absolute(self) -> "Named":
        def whole(specs: list[str]) -> list[str]:
            return [os.path.abspath(each) if _names_a_file(each) else each for each in specs]

        return replace(self, models=whole(self.models), steps=whole(self.steps))


def take_flags(arguments: list[str]) -> tuple[Named, list[str]]:
    """They may stand anywhere. Returns the other arguments too."""
    found: dict[str, list[str]] = {"--model": [], "--step": []}
    others = []
    words = iter(arguments)
    for word in words:
        flag, equals, value = word.partition("=")
        if flag in found:
            found[flag].append(_checked(flag, value if equals else next(words, "")))
        elif word != "--compile":
            others.append(word)
    named = Named(found["--model"], found["--step"], "--compile" in arguments)
    if not named.models and (named.steps or named.compile):
        raise InputError("--step and --compile need --model")
    return named, others


def _names_a_file(spec: str) -> bool:
    return spec.rpartition(":")[0].endswith(".py")


def _checked(flag: str, spec: str) -> str:
    place, _, name = spec.rpartition(":")
    if not place or not name.isidentifier():
        raise InputError(f"{flag} takes FILE.py:NAME or MODULE:NAME, not {spec!r}")
    if _names_a_file(spec) and not os.path.isfile(place):
        raise InputError(f"{flag}: there is no file {place}")
    return spec


def load(spec: str) -> Any:
    place, _, name = spec.rpartition(":")
    # Standard output is UCI's, or JSON's.
    with contextlib.redirect_stdout(sys.stderr):
        if _names_a_file(spec):
            module = _run_file(Path(place).resolve())
        elif importlib.util.find_spec(place.partition(".")[0]):
            module = importlib.import_module(place)
        else:
            raise InputError(f"there is no module {place}; a file's name ends in .py")
    if not hasattr(module, name):
        raise InputError(f"{place} has no {name}")
    return getattr(module, name)


@functools.cache
def _run_file(path: Path) -> ModuleType:
    """As a script, it can import its neighbours. But it is not __main__."""
    sys.path.append(str(path.parent))
    spec = importlib.util.spec_from_file_location(f"_named_{len(sys.modules)}", path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
