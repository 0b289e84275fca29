"""The ways and relations of an .osm file, with their points in the `map` frame."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from drive_stack.datasets.lanelet2.projection import Projector, ProjectorType
from drive_stack.datasets.polylines import plausible
from planners.boxes import Floats

Tags = Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Way:
    id: str
    tags: Tags
    nodes: tuple[str, ...]
    points: Floats

    def reversed(self) -> Way:
        return Way(self.id, self.tags, self.nodes[::-1], self.points[::-1])


@dataclass(frozen=True, eq=False)
class Relation:
    id: str
    tags: Tags
    _ways: tuple[tuple[str, Way], ...]  # Each member with its role.
    _relations: tuple[tuple[str, str], ...]

    def ways(self, role: str) -> list[Way]:
        return [way for its_role, way in self._ways if its_role == role]

    def relation_ids(self, role: str) -> list[str]:
        return [id_ for its_role, id_ in self._relations if its_role == role]


@dataclass(frozen=True)
class Osm:
    ways: Mapping[str, Way]
    relations: Mapping[str, Relation]


def read_osm(path: Path, projector: Projector) -> Osm:
    root = ElementTree.parse(path).getroot()
    if root.tag != "osm":
        raise ValueError(f"its root is <{root.tag}>")
    nodes = _elements(root, "node")
    if not nodes:
        raise ValueError("it has no nodes")
    points = dict(zip(nodes, _positions(list(nodes.values()), projector), strict=True))
    ways = {id_: _way(id_, element, points) for id_, element in _elements(root, "way").items()}
    relations = _elements(root, "relation").items()
    return Osm(ways, {id_: _relation(id_, element, ways) for id_, element in relations})


def says_yes(tags: Tags, key: str) -> bool:
    return tags.get(key) in ("yes", "true", "1")


def _elements(root: Element, name: str) -> dict[str, Element]:
    """JOSM leaves what was deleted in the file, with a mark."""
    return {e.attrib["id"]: e for e in root.iterfind(name) if e.get("action") != "delete"}


def _tags(element: Element) -> Tags:
    return {tag.attrib["k"]: tag.attrib["v"].strip().lower() for tag in element.iterfind("tag")}


def _positions(nodes: list[Element], projector: Projector) -> Floats:
    """Autoware reads local_x and local_y under the Local projector, and under no other."""
    kind, tags = projector.projector_type, [_tags(node) for node in nodes]
    if kind is ProjectorType.LOCAL:
        if not all("local_x" in each and "local_y" in each for each in tags):
            raise ValueError(f"projector_type {kind} needs local_x and local_y on every node")
        return np.array([(each["local_x"], each["local_y"]) for each in tags], dtype=float)
    if not all(node.get("lon") and node.get("lat") for node in nodes):
        raise ValueError(f"projector_type {kind} needs lat and lon on every node")
    places = [
        (node.get("lon"), node.get("lat"), each.get("ele", 0.0))
        for node, each in zip(nodes, tags, strict=True)
    ]
    return projector.project(np.array(places, dtype=float))


def _way(id_: str, element: Element, points: Mapping[str, Floats]) -> Way:
    nodes = tuple(nd.attrib["ref"] for nd in element.iterfind("nd"))
    line = np.reshape([points[node] for node in nodes], (-1, 2))
    return Way(id_, _tags(element), nodes, plausible(line))


def _relation(id_: str, element: Element, ways: Mapping[str, Way]) -> Relation:
    members = [member.attrib for member in element.iterfind("member")]
    return Relation(
        id_,
        _tags(element),
        tuple((each["role"], ways[each["ref"]]) for each in members if each["type"] == "way"),
        tuple((each["role"], each["ref"]) for each in members if each["type"] == "relation"),
    )
