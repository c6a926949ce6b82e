"""Lc0's encoder layers and its attention policy, over the 64 squares."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from .._batch import table
from .common import Activation, FamilyModule, attend

_SMOLGEN_EPSILON = 1e-3


@dataclass(frozen=True)
class Encoder:
    heads: int
    ffn_activation: Activation
    branch_scale: float = 1
    epsilon: float = 1e-6
    smolgen_activation: Activation | None = None


def norm(model: FamilyModule, name: str, x: Tensor, epsilon: float) -> Tensor:
    gamma, beta = model.tensor(f"{name}_gamma"), model.tensor(f"{name}_beta")
    return F.layer_norm(x, gamma.shape, gamma, beta, epsilon)


def feed_forward(model: FamilyModule, name: str, shape: Encoder, x: Tensor) -> Tensor:
    branch = model.dense(f"{name}_down", shape.ffn_activation(model.dense(f"{name}_up", x)))
    return norm(model, f"{name}_norm", x + shape.branch_scale * branch, shape.epsilon)


def encoder_layer(model: FamilyModule, name: str, shape: Encoder, x: Tensor) -> Tensor:
    queries, keys, values = (
        model.dense(f"{name}_{part}", x).unflatten(2, (shape.heads, -1)).transpose(1, 2)
        for part in ("query", "key", "value")
    )
    biases = None
    if shape.smolgen_activation is not None:
        made = model.dense(f"{name}_compress", x).flatten(1)
        for part in (f"{name}_smolgen1", f"{name}_smolgen2"):
            made = shape.smolgen_activation(model.dense(part, made))
            made = norm(model, part, made, _SMOLGEN_EPSILON)
        biases = model.dense("smolgen", made.unflatten(1, (shape.heads, -1))).unflatten(2, (64, 64))
    branch = model.dense(f"{name}_merge", attend(queries, keys, values, biases))
    x = norm(model, f"{name}_norm", x + shape.branch_scale * branch, shape.epsilon)
    return feed_forward(model, f"{name}_ffn", shape, x)


def policy_places() -> Tensor:
    """Where `policy` has the logit of each of the 1,858 moves."""
    origins, destinations, promotions = (
        table(name, torch.device("cpu")) for name in ("origins", "destinations", "promotions")
    )
    promoting = 64 * 64 + (origins % 8 * 8 + destinations % 8) * 3 + 4 - promotions
    return torch.where(promotions > 0, promoting, origins * 64 + destinations)


def policy(model: FamilyModule, x: Tensor, activation: Activation, of_ffn: Activation) -> Tensor:
    x = activation(model.dense("policy_embedding", x))
    shape = Encoder(model.settings["policy_heads"], of_ffn)
    for layer in range(model.settings["policy_layers"]):
        x = encoder_layer(model, f"policy_layer{layer}", shape, x)
    keys = model.dense("policy_key", x)
    logits = model.dense("policy_query", x) / keys.shape[2] ** 0.5 @ keys.mT
    offsets = model.dense("policy_promotions", keys[:, 56:])
    promotions = logits[:, 48:56, 56:, None] + (offsets[..., :3] + offsets[..., 3:])[:, None]
    return torch.cat([logits.flatten(1), promotions.flatten(1)], 1)[:, model.tensor("places")]
