import torch
import torch.nn.functional as F
from torch import Tensor

from .._models import NO_MOVE_LOGIT
from .common import FamilyModule, Heads

_SCALAR_CLASSES, _HEAD_ROWS = 3, 4


class Sparse(FamilyModule):
    """One wide layer over facts about the position. Its policy is over the legal moves."""

    def forward(
        self,
        legal: Tensor,
        input_rows: Tensor,
        input_count: Tensor,
        output_rows: Tensor,
        output_count: Tensor,
        origin_slots: Tensor,
        move_classes: Tensor,
    ) -> Heads:
        return sparse_heads(
            self, "", legal, input_rows, input_count, output_rows, output_count, origin_slots,
            move_classes,
        )  # fmt: skip


def sparse_heads(
    model: FamilyModule,
    prefix: str,
    legal: Tensor,
    input_rows: Tensor,
    input_count: Tensor,
    output_rows: Tensor,
    output_count: Tensor,
    origin_slots: Tensor,
    move_classes: Tensor,
) -> Heads:
    def own(name: str) -> Tensor:
        return model.tensor(prefix + name)

    def numbers(count: int) -> Tensor:
        return torch.arange(count, device=legal.device)

    is_input = numbers(input_rows.shape[1]) < input_count[:, None]
    hidden = (F.embedding(input_rows, own("input_rows")) * is_input[..., None]).sum(1)
    direct = (own("input_values")[input_rows] * is_input).sum(1)
    dots = F.linear(hidden.clamp(0, 1).square(), own("output_rows"))

    context = dots[:, None, -own("move_rows").shape[1] :]
    units = (F.embedding(move_classes, own("move_rows")).sum(2) + context).relu()
    logits, worths = F.linear(units, own("move_outputs")).unbind(2)
    # The last of a position's output rows are its moves' destinations.
    own_dots = dots.gather(1, output_rows)
    destinations = (output_count - legal.sum(1))[:, None] + numbers(legal.shape[1])
    logits = (
        logits
        + own_dots.gather(1, origin_slots)
        + own_dots.gather(1, destinations.clamp(max=output_rows.shape[1] - 1))
        + own("move_classes")[move_classes[..., :_SCALAR_CLASSES]].sum(2)
    ).masked_fill(~legal, NO_MOVE_LOGIT)

    choice = own("choice_weight") * logits.logsumexp(1)
    advantage = direct + (logits.softmax(1) * worths).sum(1) + choice
    win, draw, loss, moves_left = (own_dots[:, :_HEAD_ROWS] + own("head_biases")).unbind(1)
    return logits, torch.stack([win + advantage, draw, loss - advantage], 1), moves_left
