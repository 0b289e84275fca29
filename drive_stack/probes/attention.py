"""Sequence-level attention: the paper's equations 4 and 5."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from planners.boxes import Floats

Shares = dict[str, dict[str, list[float]]]
"""By target sequence, then by source sequence, the share in each layer."""

IMAGE, INSTRUCTION, REASONING, PLAN = "image", "instruction", "reasoning", "plan"


def attention_shares(weights: Floats, labels: Sequence[str]) -> Shares:
    """`weights` is by layer, query and key, averaged over heads. `labels` names each token's part.

    The shares of a target are over the other parts that begin before it, and add up to 1.
    """
    names = np.array(labels)
    shares: Shares = {}
    for target in (each for each in (REASONING, PLAN) if each in labels):
        received = weights[:, names == target].sum(axis=1)
        sources = dict.fromkeys(labels[: labels.index(target)])
        totals = np.array([received[:, names == source].sum(axis=1) for source in sources])
        shares[target] = dict(zip(sources, (totals / totals.sum(axis=0)).tolist(), strict=True))
    return shares
