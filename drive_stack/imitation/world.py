"""A transformer whose scene, agent and goal queries each learn the present and the future."""

from __future__ import annotations

import math
from enum import IntEnum

import torch
from torch import Tensor, nn
from torch.nn import functional

from drive_stack.imitation.lessons import GRID, TRACK_S, Truth
from drive_stack.imitation.recipe import HEADS
from drive_stack.imitation.vectors import (
    AGENT_COLUMNS,
    AHEAD_M,
    ASIDE_M,
    EGO_COLUMNS,
    PIECE_COLUMNS,
    SPEED_MPS,
    Vectors,
)

LAYERS = 3


class Level(IntEnum):
    INPUT = 0
    SCENE = 1  # Each query has a band of the grid.
    AGENT = 2  # Each has one of the most critical road users.
    GOAL = 3  # The ego's place in its lane and speed now, and its place at the plan's end.


QUERIES = {Level.SCENE: 4, Level.AGENT: 4, Level.GOAL: 1}


def level_mask(levels: Tensor) -> Tensor:
    """True where a token may not attend: to anything but the inputs and its own level."""
    return (levels != Level.INPUT) & (levels != levels[:, None])


def layer_settings(width: int) -> dict[str, object]:
    sizes = {"d_model": width, "nhead": HEADS, "dim_feedforward": 2 * width}
    return {**sizes, "dropout": 0.0, "batch_first": True, "norm_first": True}


class WorldEncoder(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.embeddings = nn.ModuleList(
            nn.Sequential(nn.Linear(columns, width), nn.ReLU(), nn.Linear(width, width))
            for columns in (EGO_COLUMNS, AGENT_COLUMNS, PIECE_COLUMNS)
        )
        self.queries = nn.Parameter(torch.randn(sum(QUERIES.values()), width) / 2)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(**layer_settings(width)) for _ in range(LAYERS)
        )
        self.norm = nn.LayerNorm(width)
        self.grid = nn.Linear(width, math.prod(GRID) // QUERIES[Level.SCENE])
        self.tracks = nn.Linear(width, 3 * len(TRACK_S))
        self.goal = nn.Linear(width, 4)

    def forward(self, scene: Vectors) -> Tensor:
        """The queries' states, level after level."""
        rows = scene.ego[:, None], scene.agents, scene.lanes
        inputs = [embed(each) for embed, each in zip(self.embeddings, rows, strict=True)]
        tokens = torch.cat([*inputs, self.queries.expand(len(scene.ego), -1, -1)], dim=1)
        counts = {Level.INPUT: tokens.shape[1] - len(self.queries), **QUERIES}
        levels = [level for level, count in counts.items() for _ in range(count)]
        mask = level_mask(torch.tensor(levels, device=tokens.device))
        unused = torch.cat([scene.agents[..., 0], scene.lanes[..., 0]], dim=1) == 0
        unused = functional.pad(unused, (1, len(self.queries)))
        for layer in self.layers:
            tokens = layer(tokens, mask, unused)
        return self.norm(tokens[:, -len(self.queries) :])

    def loss(self, states: Tensor, truth: Truth) -> Tensor:
        scene, agents, goal = states.split(list(QUERIES.values()), dim=1)
        units = states.new_tensor([AHEAD_M, ASIDE_M])
        grid = self.grid(scene).view_as(truth.grid)

        tracks = self.tracks(agents).unflatten(-1, (-1, 3))
        places, seen = (each[:, : QUERIES[Level.AGENT]] for each in (truth.tracks, truth.seen))
        misplaced = functional.smooth_l1_loss(tracks[..., 1:], places / units, reduction="none")

        present = torch.stack([truth.offset_m, truth.speed / SPEED_MPS], dim=1)
        aim = torch.cat([present, truth.plan[:, -1] / units], dim=1)
        return (
            functional.binary_cross_entropy_with_logits(grid, truth.grid)
            + functional.binary_cross_entropy_with_logits(tracks[..., 0], seen)
            + (misplaced * seen[..., None]).mean()
            + functional.smooth_l1_loss(self.goal(goal[:, 0]), aim)
        )
