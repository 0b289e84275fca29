"""Numbers, points and references as CommonRoad writes them."""

from __future__ import annotations

import math
from xml.etree.ElementTree import Element

import numpy as np

from planners.boxes import Floats


def child(element: Element, path: str) -> Element:
    found = element.find(path)
    if found is None:
        raise ValueError(f"a <{element.tag}> has no <{path}>")
    return found


def word(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def number(element: Element, path: str, default: float | None = None) -> float:
    """A plain or exact value, or the middle of an interval."""
    if default is not None and element.find(path) is None:
        return default
    found = child(element, path)
    values = [float(part.text or "") for part in list(found) or [found]]
    if not all(map(math.isfinite, values)):
        raise ValueError(f"a <{path}> is not a finite number")
    return sum(values) / len(values)


def points(element: Element, path: str = "point") -> Floats:
    found = [(number(point, "x"), number(point, "y")) for point in element.iterfind(path)]
    return np.array(found).reshape(-1, 2)


def references(element: Element, path: str) -> tuple[str, ...]:
    return tuple(reference.attrib["ref"] for reference in element.iterfind(path))
