import torch
import torch.nn.functional as F
from torch import Tensor

from .._models import NO_MOVE_LOGIT
from .common import FamilyModule, Heads, attend
from .sparse import sparse_heads

_HEAD_SIZE, _ROLES, _POOLING_SCALE = 16, 4, 0.125


class Pieces(FamilyModule):
    """A transformer over the pieces, which may correct a sparse network of fixed weights.

    Its policy is over the legal moves.
    """

    def forward(
        self,
        legal: Tensor,
        is_piece: Tensor,
        facts: Tensor,
        context: Tensor,
        relations: Tensor,
        move_rows: Tensor,
        links: Tensor,
        input_rows: Tensor,
        input_count: Tensor,
        output_rows: Tensor,
        output_count: Tensor,
        origin_slots: Tensor,
        move_classes: Tensor,
    ) -> Heads:
        units = F.embedding(move_rows, self.tensor("move_rows")).sum(2)
        shared = self.facts_of(context)
        base = None
        if self.settings["sparse_width"] > 0:
            base = sparse_heads(
                self, "sparse_", legal, input_rows, input_count, output_rows, output_count,
                origin_slots, move_classes,
            )  # fmt: skip
            chances = base[1].softmax(1)
            units = units + base[0].softmax(1).sqrt()[..., None] * self.tensor("prior_row")
            shared = shared + (chances[:, :1] - chances[:, 2:]) * self.tensor("value_row")

        movers = links[..., 0] // _ROLES
        is_own = (movers[:, None] == torch.arange(32, device=legal.device)[:, None]) & legal[
            :, None
        ]
        own_moves = F.linear(is_own.to(units.dtype) @ units.relu(), self.tensor("own_moves"))
        x = self.facts_of(facts) + shared[:, None] + _POOLING_SCALE * own_moves
        for layer in range(self.settings["layers"]):
            x = self.layer(f"layer{layer}", x, relations, is_piece)
        x = _normalised(x)

        roles = F.linear(x, self.tensor("links")).view(x.shape[0], 32 * _ROLES, -1)
        linked = _rows_of(roles, links.flatten(1)).view(*links.shape, -1)
        units = (units + (linked * (links > 0)[..., None]).sum(2)).relu()
        for_logit, for_worth = _rows_of(self.biased("queries", x), movers).chunk(2, 2)
        logits = (for_logit * units).sum(2).float() + (0 if base is None else base[0])
        logits = logits.masked_fill(~legal, NO_MOVE_LOGIT)
        advantage = (logits.softmax(1) * (for_worth * units).sum(2)).sum(1)

        pooled = (self.biased("pooled", x).relu() * is_piece[..., None]).sum(1)
        hidden = self.biased("head_hidden", _POOLING_SCALE * pooled).relu()
        win, draw, loss, moves_left = self.biased("head_out", hidden).float().unbind(1)
        wdl = torch.stack([win + advantage, draw, loss - advantage], 1)
        if base is None:
            return logits, wdl, moves_left
        return logits, wdl + base[1], moves_left + base[2].relu()

    def biased(self, name: str, x: Tensor) -> Tensor:
        return F.linear(x, self.tensor(name), self.tensor(f"{name}_bias"))

    def facts_of(self, rows: Tensor) -> Tensor:
        return (F.embedding(rows, self.tensor("facts")) * (rows > 0)[..., None]).sum(-2)

    def layer(self, name: str, x: Tensor, relations: Tensor, is_piece: Tensor) -> Tensor:
        parts = F.linear(_normalised(x), self.tensor(f"{name}_qkv"))
        queries, keys, values = parts.view(x.shape[0], 32, 3, -1, _HEAD_SIZE).permute(2, 0, 3, 1, 4)
        biases = F.embedding(relations, self.tensor(f"{name}_relations")).permute(0, 3, 1, 2)
        biases = biases.masked_fill(~is_piece[:, None, None], NO_MOVE_LOGIT)
        attended = attend(queries, keys, values, biases.contiguous())
        x = x + F.linear(attended, self.tensor(f"{name}_merge"))
        hidden = self.biased(f"{name}_up", _normalised(x)).relu()
        return x + F.linear(hidden, self.tensor(f"{name}_down"))


def _normalised(x: Tensor) -> Tensor:
    return F.layer_norm(x, x.shape[-1:])


def _rows_of(table: Tensor, chosen: Tensor) -> Tensor:
    return table.gather(1, chosen[..., None].expand(-1, -1, table.shape[2]))
