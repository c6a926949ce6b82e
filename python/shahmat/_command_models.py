import contextlib
import sys
from collections.abc import Callable, Iterator

import torch
from torch import nn

from . import _core, _known
from ._errors import InputError
from ._named import Named, load
from ._step import Step
from ._trainer import Training, training


@contextlib.contextmanager
def use_named(named: Named) -> Iterator[Callable[[int], _core.Network]]:
    """Yields how a new run gets its first network, which is of the first model."""
    codes = [_known.code_of(_model_of(spec), named.compile) for spec in named.models]
    step = load(named.steps[-1]) if named.steps else None
    if step is not None and not (isinstance(step, type) and issubclass(step, Step)):
        raise InputError(f"{named.steps[-1]} must be a subclass of shahmat.Step")

    def seeded_network(seed: int) -> _core.Network:
        torch.manual_seed(seed)
        return _known.module_network(_known.Code(_model_of(named.models[0])).copy_to("cpu"), True)

    with training(Training(codes[0], step)):
        yield seeded_network


def _model_of(spec: str) -> nn.Module:
    made = load(spec)
    with contextlib.redirect_stdout(sys.stderr):
        model = made() if callable(made) and not isinstance(made, nn.Module) else made
    if not isinstance(model, nn.Module):
        raise InputError(f"{spec} must be a torch.nn.Module, or make one with no arguments")
    return model
