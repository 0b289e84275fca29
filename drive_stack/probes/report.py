"""A probing run's page: the figures, the sweep, attention, and plans drawn over their scenes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from PIL import ImageOps

from drive_stack.evaluation.report.pages import write_page
from drive_stack.probes import table
from drive_stack.probes.cameras import data_url
from drive_stack.probes.moment import VX
from drive_stack.probes.query import State
from drive_stack.probes.sample import Sample
from drive_stack.probes.settings import Probe
from drive_stack.probes.shapes import Shapes, shapes_around
from drive_stack.probes.summary import Summary, contradicts, deviation_m
from drive_stack.probes.trace import Trace
from planners.boxes import Floats, corners
from planners.vehicle import PACIFICA

MOST_SCENES = 8
THUMBNAIL = (768, 432)
BEHIND_M, LEAST_AHEAD_M, MOST_AHEAD_M, ASPECT = 8.0, 30.0, 110.0, 16 / 9
EGO_BOX = corners(np.array([PACIFICA.axle_to_centre_m, 0, 0, PACIFICA.length_m, PACIFICA.width_m]))


class Stroke(NamedTuple):
    style: str
    path: str  # SVG's, in metres.
    label: str = ""


class Scene(NamedTuple):
    trace: Trace
    image: str | None
    box: str
    shapes: list[Stroke]
    plans: list[Stroke]


class Dot(NamedTuple):
    """Places are percentages of a plot's width and height."""

    x: float
    y: float
    delta: float
    value: float


def write_report(
    path: Path, summary: Summary, traces: Sequence[Trace], samples: Sequence[Sample]
) -> Path:
    def moved_m(trace: Trace) -> float:
        offset = (reply for reply in trace.replies if reply.delta == summary.delta)
        return max((deviation_m(trace, reply) or 0.0 for reply in offset), default=0.0)

    ranked = sorted(zip(traces, samples, strict=True), key=lambda pair: -moved_m(pair[0]))
    shown = np.linspace(0, len(ranked) - 1, min(len(ranked), MOST_SCENES)).round().astype(int)
    offsets = [each for each in summary.probes if each.delta]
    return write_page(
        path,
        "probe.html",
        summary=summary,
        table=table,
        mfd=_dots([(each.delta, each.mfd.mean) for each in offsets if each.delta and each.mfd]),
        rid=_dots([(each.delta, each.rid.mean) for each in offsets if each.delta and each.rid]),
        scenes=[_scene(*ranked[int(i)], summary.delta) for i in shown],
        deviation_m=deviation_m,
        contradicts=contradicts,
    )


def _dots(points: Sequence[tuple[float, float]]) -> list[Dot]:
    """Both axes take in 0, and the upright one 1 as well, so that a small effect looks small."""
    deltas, top = [0.0, *(x for x, _ in points)], max([1.0, *(y for _, y in points)])
    across = min(deltas), max(deltas)
    return [
        Dot(round(np.interp(x, across, (0, 100)), 1), round(100 * (1 - y / top), 1), x, y)
        for x, y in points
    ]


def _scene(trace: Trace, sample: Sample, delta: float) -> Scene:
    plans = [Stroke("expert", _line(trace.expert), "recorded driver")] if trace.expert else []
    for reply in reversed(trace.replies):  # The original is painted last.
        if reply.plan:
            swept = reply.probe is Probe.OFFSET and reply.delta != delta
            style = "sweep" if swept else reply.probe or "original"
            plans.append(Stroke(style, _line(reply.plan), table.title(reply)))
    ends = [plan[-1][0] for plan in (trace.expert, trace.original.plan) if plan]
    width = BEHIND_M + float(np.clip(1.3 * max(ends, default=0.0), LEAST_AHEAD_M, MOST_AHEAD_M))
    box = f"{-BEHIND_M} {-width / ASPECT / 2:.1f} {width:.1f} {width / ASPECT:.1f}"
    shapes = _strokes(shapes_around(sample.moment)) if sample.moment else []
    view = sample.query.view
    image = data_url(ImageOps.contain(view.image, THUMBNAIL)) if view else None
    return Scene(trace, image, box, [*shapes, Stroke("ego", _path([EGO_BOX]))], plans)


def _strokes(shapes: Shapes) -> list[Stroke]:
    rings = {
        name: shapely.get_rings(np.array(areas, object)) for name, areas in shapes.ground.items()
    }
    return [
        *(Stroke(name, _path(map(shapely.get_coordinates, each))) for name, each in rings.items()),
        *(Stroke(f"lamp {lamp.light.name.lower()}", _path([lamp.line])) for lamp in shapes.lamps),
        Stroke("body", _path(body.corners for body in shapes.bodies)),
    ]


def _line(plan: Sequence[State]) -> str:
    return _path([np.vstack([(0.0, 0.0), np.array(plan)[:, :VX]])])


def _path(lines: Iterable[Floats]) -> str:
    """Ahead is rightward, and left is up."""
    return "".join("M" + " ".join(f"{x:.2f},{-y:.2f}" for x, y in line) for line in lines)
