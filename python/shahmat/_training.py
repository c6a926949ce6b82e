import contextlib
from collections.abc import Iterable
from pathlib import Path

from torch import nn

from . import _core
from ._games import Settings, dotted, paths_of
from ._jobs import StrPath, check_range, interruptibly, short_job
from ._known import Compiler, code_of, module_network
from ._models import unwrapped
from ._network import NetworkLike, name_of
from ._runs import Run
from ._trainer import StepMaker, Training, training
from ._weights import load_weights
from .families import FamilyModule


def train(
    model: nn.Module,
    run: StrPath = "runs/default",
    *,
    minutes: float | None = None,
    positions: int | None = None,
    settings: Settings | None = None,
    config: StrPath | None = None,
    step: StepMaker | None = None,
    compile: bool | Compiler = False,
    data: StrPath | Iterable[StrPath] | None = None,
    teacher: NetworkLike | None = None,
    from_zero: bool = True,
    seed: int | None = None,
    threads: int | None = None,
    device: str = "auto",
    precision: str = "auto",
    quiet: bool = False,
) -> Run:
    """Trains a model by self-play, as the command `train` does; the same call resumes the run.

    It goes on until the run has had `minutes` or `positions` in all, or until Ctrl-C or SIGTERM,
    which save first. A new run begins with the model's weights, and afterwards the model has the
    run's newest. Pass `from_zero=False` if they have been trained elsewhere, so that the run's
    files say so.

    `settings` are the run's, such as {"learner.batch": 512}, and `config` is a preset or a file.
    `step` is a subclass of `Step`, which a resumed run needs again. `compile` is as for
    `use_model`. With `data` it learns from those games and plays none, and a `teacher`'s outputs
    can be blended into their targets.
    """
    check_range("threads", threads, 1, 4096)
    code = code_of(model, compile)
    plain = unwrapped(model)
    from_zero = from_zero and not isinstance(plain, FamilyModule)
    paths = None if data is None else paths_of(data)
    taught = contextlib.nullcontext() if teacher is None else name_of(teacher)
    with training(Training(code, step)), taught as teacher_name:
        try:
            interruptibly(
                lambda job: _core.train(
                    job,
                    lambda _: module_network(code, from_zero),
                    run=run,
                    minutes=minutes,
                    positions=positions,
                    settings=dotted(settings),
                    config=config,
                    data=paths,
                    teacher=teacher_name,
                    seed=seed,
                    threads=threads,
                    device=device,
                    precision=precision,
                ),
                quiet,
            )
        except KeyboardInterrupt:
            _take_newest_weights(plain, run)
            raise
    _take_newest_weights(plain, run)
    return Run(run)


def _take_newest_weights(model: nn.Module, run: StrPath) -> None:
    if any(Path(run).glob("nets/*.net")):
        load_weights(model, _core.open_network(run, short_job()))
