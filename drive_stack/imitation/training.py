"""Teaches the network to drive as the recorded drivers did."""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch

from drive_stack.evaluation.bench.sources import Source, find_sources
from drive_stack.evaluation.bench.workers import Crew
from drive_stack.imitation.lessons import Lessons, Truth, gather
from drive_stack.imitation.network import Network
from drive_stack.imitation.recipe import ImitationRecipe
from drive_stack.imitation.vectors import Vectors
from drive_stack.training.finetune import Run, best_device


def lessons_for(recipe: ImitationRecipe, crew: Crew) -> Lessons:
    """Generated scenes are not those that are kept for testing."""
    sources = [Source(f"generated:{seed}") for seed in range(recipe.scenes)]
    if recipe.paths:
        sources = find_sources(recipe.paths, recipe.scenes, recipe.seed).announced()
        Random(recipe.seed).shuffle(sources)  # So that the first few are a fair sample.
    return gather(sources, recipe.maps, crew, displaced=True)


def train(recipe: ImitationRecipe, lessons: Lessons, out: Path) -> Path:
    """On the lessons of the first `recipe.scenes` scenes. Returns the planner's folder."""
    random, rows = np.random.default_rng(recipe.seed), np.flatnonzero(lessons.scene < recipe.scenes)
    order = random.permutation(
        np.resize(random.permutation(rows), recipe.steps * recipe.batch_size)
    )
    return Run(_Apprentice(recipe, lessons), order.tolist(), out).train("planner")


class _Apprentice:
    def __init__(self, recipe: ImitationRecipe, lessons: Lessons) -> None:
        torch.manual_seed(recipe.seed)
        self.recipe, self._lessons, self._device = recipe, lessons, best_device()
        self.model = Network(recipe.width).to(self._device)
        # A run does not resume on other lessons, though it has the same settings.
        checks = [zlib.crc32(column) for column in (*lessons.vectors, *lessons.truth)]
        self.history: list[Mapping[str, object]] = [{"lessons_crc32": checks}]

    def learn(self, batch: Sequence[int]) -> float:
        scene, truth = (
            [torch.from_numpy(column[batch]).to(self._device) for column in columns]
            for columns in (self._lessons.vectors, self._lessons.truth)
        )
        loss = self.model.loss(Vectors(*scene), Truth(*truth))
        loss.backward()
        return float(loss.item())

    def weights(self) -> dict[str, torch.Tensor]:
        return dict(self.model.state_dict())

    def restore(self, weights: dict[str, torch.Tensor]) -> None:
        self.model.load_state_dict(weights)

    def save(self, folder: Path, stage: Mapping[str, object]) -> None:
        self.model.save(folder, stage)
