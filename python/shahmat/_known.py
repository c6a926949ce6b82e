"""The code that the user has named. Nothing else is ever run for a stored module."""

import contextlib
import copy
import functools
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from . import _core
from ._batch import stored_name
from ._errors import InputError
from ._fingerprint import PARTS, fingerprint_of
from ._models import interface_of, unwrapped
from ._weights import (
    SIGNATURE,
    SIGNED_POSITIONS,
    layout_of,
    load_weights,
    signature_of,
    stored_layout,
    stored_tensors,
    values_of,
)
from .families import FAMILIES, FamilyModule

type Compiler = Callable[[nn.Module], nn.Module]

# Of logarithms of probabilities. It leaves room for a GPU's TF32, and for weights in 16 bits.
_LARGEST_DIFFERENCE = 0.02
_compiler_lock = threading.RLock()


@dataclass(frozen=True)
class Code:
    model: nn.Module
    compiler: Compiler | None = None

    def copy_to(self, device: torch.device | str) -> "Code":
        with alone():
            return Code(copy.deepcopy(self.model).to(device).eval(), self.compiler)

    def anywhere[T](self, work: Callable[[nn.Module, torch.device], T]) -> T:
        """On the CPU, unless the model has operators that are only for a GPU."""
        try:
            with alone():
                return work(self.model, torch.device("cpu"))
        except RuntimeError as error:
            if isinstance(error, InputError) or not torch.cuda.is_available():
                raise
            with alone():
                return work(self.copy_to("cuda").model, torch.device("cuda"))

    def compiled(self, wrapped: nn.Module | None = None) -> nn.Module:
        model = self.model if wrapped is None else wrapped
        return model if self.compiler is None else self.compiler(model)


_known: dict[tuple[float, ...], Code] = {}
"""By fingerprint, the newest last."""


def alone() -> contextlib.AbstractContextManager[object]:
    """For any use of a model: while torch.compile traces one, it changes all, in every thread."""
    compiles = any(code.compiler for code in [*_known.values()])
    return _compiler_lock if compiles else contextlib.nullcontext()


def use_model(model: nn.Module, *, compile: bool | Compiler = False) -> None:
    """Lets this process run stored networks of this model. Its present weights do not matter.

    `compile` is True for `torch.compile`, or a function to use in its place. A model that is
    compiled already is compiled anew, with the default options.
    """
    code_of(model, compile)


def code_of(model: nn.Module, compile: bool | Compiler = False) -> Code:
    interface_of(model)
    plain = unwrapped(model)
    was_compiled = hasattr(model, "_orig_mod") or plain._compiled_call_impl is not None
    compiler = compile if callable(compile) else None
    if compiler is None and (compile or was_compiled):
        compiler = functools.partial(torch.compile, dynamic=True)  # type: ignore[assignment]
    code = Code(plain, compiler).copy_to("cpu")
    # This refuses a faulty model, and gives lazy layers their sizes.
    signature = code.anywhere(signature_of)
    key = (*signature[-PARTS:].tolist(), hash(repr(layout_of(code.model))))
    _known.pop(key, None)
    _known[key] = code
    return code


def network_of(model: nn.Module) -> _core.Network:
    interface_of(model)
    plain = unwrapped(model)
    if isinstance(plain, FamilyModule) and type(plain) is FAMILIES[plain.family]:
        values = values_of(plain)
        by_name = dict(zip(plain.state_dict(), values, strict=True))
        ordered = [by_name[name] for name in plain.stored_order]
        return _core.family_network(plain.family, plain.settings, ordered, False)
    return module_network(code_of(model), from_zero=False)


def module_network(code: Code, from_zero: bool) -> _core.Network:
    signature = code.anywhere(signature_of)
    return _core.module_network(
        stored_name(interface_of(code.model).encoding),
        type(code.model).__qualname__,
        [*layout_of(code.model), (SIGNATURE, [len(signature)])],
        [*values_of(code.model), signature],
        from_zero,
    )


def check_fits(code: Code, network: _core.Network) -> None:
    code.anywhere(lambda _, device: module_of(network, str(device), among=[code]))


def module_of(network: _core.Network, device: str, among: Iterable[Code] | None = None) -> Code:
    """A new model with the network's weights: of our own, or of the code that gives its outputs."""
    if network.family in FAMILIES:
        return Code(FAMILIES[network.family](network).to(device).eval())
    codes = [*(reversed(_known.values()) if among is None else among)]
    if not codes:
        raise InputError(
            f"this network is a {network.description}, whose code is run only if you name it: "
            "call shahmat.use_model(YourModel()), or give a command --model FILE.py:NAME"
        )
    fitting = [code for code in codes if not _misfit(code.model, network)]
    if not fitting:
        raise InputError(
            f"this network is a {network.description}, which {type(codes[0].model).__name__} "
            f"does not fit: {_misfit(codes[0].model, network)}"
        )
    expected = stored_tensors(network).get(SIGNATURE, torch.empty(0))
    fitting.sort(key=lambda code: not fingerprint_of(code.model).equal(expected[-PARTS:]))
    differences = []
    for code in (each.copy_to(device) for each in fitting):
        with alone():
            load_weights(code.model, network)
            differences.append(
                _difference(signature_of(code.model, torch.device(device)), expected)
            )
        if differences[-1] <= _LARGEST_DIFFERENCE:
            return code
    raise InputError(
        f"this network is a {network.description}. {type(fitting[0].model).__name__} has its "
        f"tensors, but gives other outputs with them (by {differences[0]:.2g}): its code "
        "differs, or is random in eval() mode"
    )


def _misfit(model: nn.Module, network: _core.Network) -> str:
    if stored_name(interface_of(model).encoding) != network.encoder:
        return f"it reads another encoding than {network.encoder}"
    own, stored = layout_of(model), stored_layout(network)
    for name in dict(stored) | dict(own) if own != stored else ():
        ours, theirs = dict(own).get(name, "missing"), dict(stored).get(name, "missing")
        if ours != theirs:
            return f"its {name} is {ours}, and the network's {theirs}"
    return "" if own == stored else "its tensors are in another order"


def _difference(seen: Tensor, expected: Tensor) -> float:
    if seen.shape != expected.shape:
        raise InputError("this module's file has no signature of ours")
    errors = ((seen - expected).abs() / expected.abs().clamp(min=1))[:-PARTS]
    by_position = errors.view(len(SIGNED_POSITIONS), -1).amax(1).sort().values
    # Rounding may tip a choice within the same code, for one position.
    return float(by_position[-2 if seen[-PARTS:].equal(expected[-PARTS:]) else -1])
