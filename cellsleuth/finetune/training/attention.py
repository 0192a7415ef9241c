"""Causal attention for training on a CPU, where torch's own kernels take half of each step."""

from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

BLOCKED = "cellsleuth_blocked"

_ROWS = 192


def blocked_attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Any, scaling: float, **_: Any
) -> tuple[Tensor, None]:
    """Each block of rows meets only the keys before it, in matrices that fit the cache.

    There is no mask but the causal one, so any padding must be on the right.
    """
    batch, heads, _length, size = query.shape
    groups = heads // key.shape[1]
    blocks, end = [], 0
    for rows in (query * scaling).split(_ROWS, dim=2):
        start, end = end, end + rows.shape[2]
        future = rows.new_full((end - start, end), -torch.inf).triu(start + 1).repeat(groups, 1)
        # Heads that share their keys become more rows of one product.
        stacked = rows.reshape(batch * key.shape[1], -1, size)
        scores = torch.baddbmm(future, stacked, key[:, :, :end].flatten(0, 1).mT)
        mixed = scores.softmax(-1) @ value[:, :, :end].flatten(0, 1)
        blocks.append(mixed.view(batch, heads, -1, size).transpose(1, 2))
    return torch.cat(blocks, dim=1), None


AttentionInterface.register(BLOCKED, blocked_attention)
