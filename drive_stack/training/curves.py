"""Plots GRPO's exams, where a collapse to one fixed script would show."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

TITLES = {
    "reward": "Reward",
    "realization": "Realized safely",
    "length": "Characters in a script",
    "diversity": "Effective number of scripts",
}


def plot_exams(exams: Sequence[Mapping[str, float]], path: Path) -> None:
    figure = Figure(figsize=(11, 2.6), layout="constrained")
    chosen = max(exams, key=lambda exam: exam["reward"])
    for axes, (name, title) in zip(figure.subplots(1, len(TITLES)), TITLES.items(), strict=True):
        axes.plot([exam["step"] for exam in exams], [exam[name] for exam in exams], marker=".")
        axes.plot(chosen["step"], chosen[name], "o", fillstyle="none", ms=11, label="Chosen")
        axes.set(title=title, xlabel="Step")
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].legend(frameon=False)
    figure.savefig(path)
