"""The training step, in plain PyTorch. Subclass Step to change it."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ._batch import Batch
from ._models import PLIES_PER_UNIT, Outputs, forward
from ._runner import autocast


@dataclass(frozen=True)
class StepSettings:
    """The run's `learner` settings of these names."""

    learning_rate: float
    weight_decay: float
    clip_norm: float
    value_weight: float
    moves_left_weight: float
    average_decay: float
    precision: str


def losses(outputs: Outputs, batch: Batch) -> dict[str, Tensor]:
    """The C++ learner's: `policy_loss`, `value_loss` and `moves_left_loss`, as means.

    With them come `move_accuracy`, and `value_spread`, the deviation of the model's values.
    """
    moves_left_loss = outputs.wdl.new_zeros(())
    if outputs.moves_left is not None:
        units = batch.moves_left / PLIES_PER_UNIT
        errors = F.huber_loss(outputs.moves_left, units, reduction="none")
        moves_left_loss = (errors * (units >= 0)).mean()
    chances = outputs.wdl.detach().softmax(1)
    chosen = batch.policy.gather(1, outputs.policy.argmax(1, keepdim=True))
    return {
        "policy_loss": F.kl_div(outputs.policy.log_softmax(1), batch.policy, reduction="batchmean"),
        "value_loss": F.kl_div(outputs.wdl.log_softmax(1), batch.wdl, reduction="batchmean"),
        "moves_left_loss": moves_left_loss,
        "move_accuracy": (chosen[:, 0] == batch.policy.amax(1)).float().mean(),
        "value_spread": (chances[:, 0] - chances[:, 2]).std(correction=0),
    }


class Step:
    """One step of learning. `model` is wrapped for DDP and compiled, as far as the run asks.

    The run keeps `optimizer`'s state in its checkpoints, and before each step multiplies each
    group's first learning rate by its schedule's share. It keeps nothing else of a Step.
    """

    def __init__(self, model: nn.Module, settings: StepSettings) -> None:
        self.model = model
        self.settings = settings
        self.optimizer = self.make_optimizer()

    def make_optimizer(self) -> torch.optim.Optimizer:
        matrices = [each for each in self.model.parameters() if each.dim() > 1]
        others = [each for each in self.model.parameters() if each.dim() <= 1]
        groups = [
            {"params": matrices, "weight_decay": self.settings.weight_decay},
            {"params": others, "weight_decay": 0},
        ]
        return torch.optim.AdamW(groups, self.settings.learning_rate, (0.9, 0.99), fused=True)

    def losses(self, model: nn.Module, batch: Batch) -> dict[str, Tensor]:
        """Tensors of one number each: `loss` is minimised, and all are logged.

        On held-out games, `model` is the average.
        """
        with autocast(self.settings.precision, batch.device):
            outputs = forward(model, batch)
        figures = losses(outputs, batch)
        figures["loss"] = (
            figures["policy_loss"]
            + self.settings.value_weight * figures["value_loss"]
            + self.settings.moves_left_weight * figures["moves_left_loss"]
        )
        return figures

    def __call__(self, parts: list[Batch]) -> dict[str, Tensor] | None:
        """Learns from one batch, which is in parts if memory is short. None if it was skipped."""
        self.optimizer.zero_grad()
        means: dict[str, Tensor] = {}
        for part in parts:
            share = len(part) / sum(map(len, parts))
            figures = self.losses(self.model, part)
            (share * figures["loss"]).backward()
            means = {name: means.get(name, 0) + share * x.detach() for name, x in figures.items()}
        norm = nn.utils.clip_grad_norm_(self.model.parameters(), self.settings.clip_norm)
        if not norm.isfinite():
            return None
        self.optimizer.step()
        return means | {"gradient_norm": norm}
