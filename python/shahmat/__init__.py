"""Chess by self-play: boards, networks, search, matches, and training around your own model.

See docs/python.md. PyTorch is imported only by what needs it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from . import _core
from ._core import Board
from ._errors import Error, InputError
from ._games import Game, GameFolder, Target, games, import_games, selfplay
from ._matches import MatchResult, match
from ._network import Evaluation, Network
from ._runs import Run
from ._search import Line, SearchResult, search

if TYPE_CHECKING:
    from ._batch import POLICY_MOVES, Batch
    from ._dataset import Dataset
    from ._known import use_model
    from ._models import Outputs, encode, forward
    from ._step import Step, StepSettings, losses
    from ._training import train

__version__ = _core.version().split()[0]
__all__ = [
    "POLICY_MOVES",
    "Batch",
    "Board",
    "Dataset",
    "Error",
    "Evaluation",
    "Game",
    "GameFolder",
    "InputError",
    "Line",
    "MatchResult",
    "Network",
    "Outputs",
    "Run",
    "SearchResult",
    "Step",
    "StepSettings",
    "Target",
    "encode",
    "forward",
    "games",
    "import_games",
    "losses",
    "match",
    "search",
    "selfplay",
    "train",
    "use_model",
]

_NEEDING_TORCH = {
    "_batch": ("POLICY_MOVES", "Batch"),
    "_dataset": ("Dataset",),
    "_known": ("use_model",),
    "_models": ("Outputs", "encode", "forward"),
    "_step": ("Step", "StepSettings", "losses"),
    "_training": ("train",),
}

if not TYPE_CHECKING:

    def __getattr__(name):
        for module, names in _NEEDING_TORCH.items():
            if name in names:
                return getattr(import_module(f".{module}", __name__), name)
        raise AttributeError(f"module 'shahmat' has no attribute {name!r}")

    def __dir__():
        return __all__
