"""Trains on more and more scenes, for the same number of steps, and fits power laws."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import linregress

from drive_stack.errors import InputError
from drive_stack.evaluation.bench.sources import Source
from drive_stack.evaluation.bench.workers import Crew
from drive_stack.imitation.recipe import ImitationRecipe
from drive_stack.imitation.scoring import Setting, Standing, score
from drive_stack.imitation.training import lessons_for, train
from drive_stack.probes import stored
from drive_stack.saving import write_whole

TITLES = {
    "goal": "Goal rate",
    "off_road": "Off-road rate",
    "collision": "Collision rate",
    "ade_m": "ADE over 3 s, m",
}


@dataclass(frozen=True)
class PowerLaw:
    factor: float
    exponent: float
    r: float  # The correlation of the logarithms.


@dataclass(frozen=True)
class Scaling:
    format: int
    sizes: Sequence[int]
    standings: list[Standing]
    laws: dict[str, PowerLaw | None]


def sweep(
    recipe: ImitationRecipe, sizes: Sequence[int], exam: Sequence[Source], crew: Crew, out: Path
) -> Scaling:
    taught = [Path(path).expanduser().resolve() for path in recipe.paths]
    for source in exam:
        if any(map(Path(source.path).resolve().is_relative_to, taught)):
            raise InputError(f"{source.path} would be trained on; give other recordings to --test")
    lessons = lessons_for(replace(recipe, scenes=max(sizes)), crew)
    if (found := lessons.scene.max() + 1) < max(sizes):
        raise InputError(f"only {found} scenes have a drive to learn from; give smaller --sizes")
    planners = [train(replace(recipe, scenes=n), lessons, out / f"{n}-scenes") for n in sizes]
    standings = score([Setting(str(each.absolute())) for each in planners], exam, recipe.maps, crew)
    scaling = Scaling(stored.FORMAT, sizes, standings, laws_of(sizes, standings))
    write_whole(out / "scaling.json", stored.encode(scaling))
    plot(scaling, out / "scaling.png")
    return scaling


def laws_of(sizes: Sequence[int], standings: Sequence[Standing]) -> dict[str, PowerLaw | None]:
    """A rate of 0 has no logarithm, so it counts as half a scene."""
    return {
        name: fit(sizes, [each.figures[name].mean or 0.5 / each.scenes[name] for each in standings])
        for name in TITLES
        if name in standings[0].figures
    }


def fit(sizes: Sequence[int], values: Sequence[float]) -> PowerLaw | None:
    """None if all the values are the same."""
    if min(values) == max(values):
        return None
    line = linregress(np.log(sizes), np.log(values))
    return PowerLaw(float(np.exp(line.intercept)), float(line.slope), float(line.rvalue))


def plot(scaling: Scaling, path: Path) -> None:
    figure, sizes = Figure(figsize=(11, 2.6), layout="constrained"), scaling.sizes
    for axes, (name, law) in zip(
        figure.subplots(1, len(TITLES)), scaling.laws.items(), strict=False
    ):
        found = [each.figures[name] for each in scaling.standings]
        axes.plot(sizes, [each.mean for each in found], "o")
        axes.vlines(sizes, [each.low or 0 for each in found], [each.high or 0 for each in found])
        if law:
            between = np.geomspace(min(sizes), max(sizes))
            label = f"Exponent {law.exponent:.2f}, r {law.r:.2f}"
            axes.plot(between, law.factor * between**law.exponent, "--", label=label)
            axes.legend(frameon=False, loc="upper center")
        axes.set(title=TITLES[name], xlabel="Training scenes", xscale="log")
        axes.set_ylim(0, 1.2 * axes.get_ylim()[1])  # With room for the legend.
        axes.set_xticks(sizes, list(map(str, sizes)))
        axes.minorticks_off()
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path)
