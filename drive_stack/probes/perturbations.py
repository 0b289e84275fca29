"""The probes: each changes one thing about a query."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from drive_stack.probes.query import Query, View
from drive_stack.probes.settings import PRIORS, Examination, Part, Probe

# A slower car is offset as if it had this speed. It has no RID, whose divisor would be centimetres.
MOVING_MPS = 2.0
CROP_SHARES = (0.5, 0.8)  # Of each side.
NOISE = 50.0  # The deviation, of 255.

REMOVALS: dict[Probe, tuple[Part, ...]] = {
    Probe.NO_EGO: (Part.EGO,),
    Probe.NO_HISTORY: (Part.HISTORY,),
    Probe.NO_NAVIGATION: (Part.NAVIGATION,),
    Probe.NO_PRIORS: PRIORS,
    Probe.NO_VISION: (Part.VISION,),
    Probe.NO_REASONING: (Part.REASONING,),
}


class Variant(NamedTuple):
    probe: Probe | None  # None is the original.
    query: Query
    delta: float | None = None


def variants(
    query: Query, examination: Examination, other: View | None, seed: int
) -> Iterator[Variant]:
    """A probe of a part that the query lacks is left out. `other` is another scene's view."""
    probes = examination.probes
    for delta in examination.deltas if query.priors.ego else ():
        yield Variant(Probe.OFFSET, offset(query, delta), delta)
    if Probe.INVERSION in probes and query.priors.history:
        yield Variant(Probe.INVERSION, invert(query))
    for probe, parts in REMOVALS.items():
        if probe in probes and query.parts.intersection(parts):
            yield Variant(probe, query.without(parts))
    if Probe.REPLACED_IMAGE in probes and query.view and other:
        yield Variant(Probe.REPLACED_IMAGE, replace(query, view=other))
    if Probe.NOISY_IMAGE in probes and query.view:
        noisy = replace(query.view, make_image=partial(crop_with_noise, query.view, seed))
        yield Variant(Probe.NOISY_IMAGE, replace(query, view=noisy))


def offset(query: Query, delta: float) -> Query:
    """Adds `delta` times the speed to the ego's leftward velocity."""
    priors = query.priors
    vx, vy = priors.ego or (0.0, 0.0)
    ego = vx, vy + delta * max(priors.speed, MOVING_MPS)
    return replace(query, priors=replace(priors, ego=ego))


def invert(query: Query) -> Query:
    """Mirrors the history, so that a car that came from the left comes from the right."""
    history = tuple((x, -y, vx, -vy) for x, y, vx, vy in query.priors.history or ())
    return replace(query, priors=replace(query.priors, history=history))


def crop_with_noise(view: View, seed: int) -> Image.Image:
    random, size = np.random.default_rng(seed), np.array(view.image.size)
    kept = size * random.uniform(*CROP_SHARES)
    corner = (size - kept) * random.random(2)
    crop = view.image.resize(view.image.size, box=(*corner, *corner + kept))
    noisy = random.normal(np.asarray(crop), NOISE)
    return Image.fromarray(noisy.clip(0, 255).astype(np.uint8))
