"""Linear probes: can one linear layer read a future position from these features?"""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

SIDE = 8  # Of the grid.
OUTLIERS = 0.02  # The share on each side that does not stretch the grid, and is in its outer cells.
COMPONENTS = 128  # Every input is cut down to this many, so that none wins by its width.
EPOCHS, BATCH, LEARNING_RATE = 20, 256, 0.02
UNKNOWN = -100


class Marks(NamedTuple):
    accuracy: float
    f1: float  # The mean over the cells that occur or are guessed.
    chance: float  # The accuracy of always guessing the commonest cell in training.
    samples: int


def cells(places: Tensor, known: Tensor, training: Tensor) -> Tensor:
    """Places of shape (samples, heads, 2) as cells of an even grid over those in training."""
    spanned = places[training][known[training]]
    if not len(spanned):
        return torch.full(known.shape, UNKNOWN)
    low, high = spanned.quantile(torch.tensor([OUTLIERS, 1 - OUTLIERS]), dim=0)
    x, y = (SIDE * (places - low) / (high - low + 1e-6)).long().clamp(0, SIDE - 1).unbind(-1)
    return torch.where(known, SIDE * x + y, UNKNOWN)


def principal_components(features: Tensor, training: Tensor) -> Tensor:
    """Of unit variance in training. The map is linear, so a probe on it is still one."""
    mean, spread = features[training].mean(dim=0), features[training].std(dim=0)
    varying = (features - mean)[:, spread > 1e-6] / spread[spread > 1e-6]
    if not varying.shape[1]:
        return features[:, :1] * 0
    _, sizes, axes = torch.pca_lowrank(varying[training], min(COMPONENTS, *varying[training].shape))
    reduced = varying @ axes[:, sizes > 1e-3 * sizes[0]]
    return reduced / reduced[training].std(dim=0)


def probe(features: Tensor, labels: Tensor, training: Tensor) -> Marks | None:
    """Each column of `labels` gets a classifier. They are marked together, outside `training`."""
    taught, truth = labels[training], labels[~training]
    if (taught == UNKNOWN).all() or (truth == UNKNOWN).all():
        return None
    counts = torch.stack([column[column >= 0].bincount(minlength=SIDE**2) for column in taught.T])
    layer = torch.nn.Linear(features.shape[1], counts.numel())
    layer.weight.data.zero_()
    layer.bias.data = (counts.flatten() + 0.1).log()  # It starts at chance.
    _fit(layer, features[training], taught)

    known = truth != UNKNOWN
    guesses = layer(features[~training]).unflatten(1, counts.shape).argmax(dim=-1)[known]
    commonest, truth = counts.argmax(dim=-1).expand_as(truth)[known], truth[known]
    hits, guessed, occurring = (
        each.bincount(minlength=SIDE**2) for each in (truth[guesses == truth], guesses, truth)
    )
    f1 = (2 * hits / (guessed + occurring)).nanmean().item()
    accuracy, chance = ((each == truth).float().mean().item() for each in (guesses, commonest))
    return Marks(accuracy, f1, chance, len(truth))


def shuffled(labels: Tensor, training: Tensor) -> Tensor:
    """The control: in training, each sample has another's labels."""
    mixed = labels.clone()
    mixed[training] = labels[training][torch.randperm(int(training.sum()))]
    return mixed


def _fit(layer: torch.nn.Linear, features: Tensor, labels: Tensor) -> None:
    optimizer = torch.optim.AdamW(
        [{"params": [layer.weight], "weight_decay": 0.5}, {"params": [layer.bias]}], LEARNING_RATE
    )
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(features)).split(BATCH):
            logits = layer(features[rows]).view(-1, SIDE**2)
            loss = cross_entropy(logits, labels[rows].flatten(), reduction="sum") / len(logits)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
