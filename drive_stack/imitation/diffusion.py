"""Denoises a plan's waypoints, attending to every world query in every layer."""

from __future__ import annotations

import math

import torch
from torch import Tensor, nn

from drive_stack.imitation.lessons import PLAN_S
from drive_stack.imitation.world import layer_settings

LAYERS, SAMPLING_STEPS = 2, 3


class DiffusionHead(nn.Module):  # type: ignore[misc]
    """Noise is mixed in by an angle: none at 0, and nothing else at a quarter turn."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.embedding = nn.Linear(4, width)
        self.places = nn.Parameter(torch.randn(len(PLAN_S), width) / 2)
        self.layers = nn.ModuleList(
            nn.TransformerDecoderLayer(**layer_settings(width)) for _ in range(LAYERS)
        )
        self.output = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2))

    def forward(self, noisy: Tensor, angle: Tensor, world: Tensor) -> Tensor:
        """Its guess at the clean waypoints."""
        mix = torch.cat([angle.cos(), angle.sin()], dim=-1).expand_as(noisy)
        tokens = self.embedding(torch.cat([noisy, mix], dim=-1)) + self.places
        for layer in self.layers:
            tokens = layer(tokens, world)
        return self.output(tokens)

    def loss(self, world: Tensor, clean: Tensor) -> Tensor:
        # Mostly near pure noise, where only the world queries can tell what the plan is.
        angle = math.pi / 2 * torch.rand_like(clean[:, :1, :1]) ** (1 / 3)
        noisy = angle.cos() * clean + angle.sin() * torch.randn_like(clean)
        return nn.functional.smooth_l1_loss(self(noisy, angle, world), clean, beta=0.1)

    def sample(self, world: Tensor) -> Tensor:
        """DDIM from the likeliest noise, which is none, so equal scenes get equal plans."""
        clean = noise = world.new_zeros(len(world), len(PLAN_S), 2)
        for angle in torch.linspace(math.pi / 2, 0, SAMPLING_STEPS + 1)[:-1].to(world.device):
            noisy = angle.cos() * clean + angle.sin() * noise
            clean = self(noisy, angle.view(1, 1, 1), world)
            noise = (noisy - angle.cos() * clean) / angle.sin()
        return clean
