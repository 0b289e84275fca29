"""Writes Lanelet2 maps. Places are given along and to the left of a road that bends left."""

import cmath
from xml.etree import ElementTree
from xml.etree.ElementTree import SubElement

import numpy as np

RADIUS_M = 300.0
START, START_HEADING = complex(3700.0, 73700.0), 2.8  # The road's heading passes pi on the way.
CENTRE = START + 1j * cmath.rect(RADIUS_M, START_HEADING)
DASHED = {"type": "line_thin", "subtype": "dashed"}
SOLID = {"type": "line_thin", "subtype": "solid"}

LEFT_M, RIGHT_M = 1.75, -1.75  # The two lanes' centres.
STOP_LINE_M, LIGHT_GROUP = 128.0, 900
ROUTE = (12, 22, 32, 42)


def place(s, d):
    """x, y and the road's heading."""
    heading = START_HEADING + s / RADIUS_M
    point = CENTRE - 1j * cmath.rect(RADIUS_M - d, heading)
    return point.real, point.imag, heading


def locate(x, y):
    radius, angle = cmath.polar((complex(x, y) - CENTRE) / (START - CENTRE))
    return angle * RADIUS_M, RADIUS_M * (1 - radius)


class Drawing:
    def __init__(self):
        self.root = ElementTree.Element("osm")
        self._nodes, self._ways = {}, {}

    def way(self, places, tags=SOLID):
        """Ways through the same places are one way, and ways that meet share a node."""
        nodes = tuple(self._node(s, d) for s, d in places)
        if nodes not in self._ways:
            self._ways[nodes] = self._add("way", 50_000 + len(self._ways), tags)
            for node in nodes:
                SubElement(self._ways[nodes], "nd", ref=node)
        return self._ways[nodes]

    def line(self, start, end, d, tags=SOLID):
        stations = np.linspace(start, end, 2 + int((end - start) / 5))
        return self.way([(s, d) for s in stations], tags)

    def relation(self, id_, tags, **members):
        """A member is a way, or the id of a relation."""
        relation = self._add("relation", id_, tags)
        for role, given in members.items():
            for each in given if isinstance(given, list) else [given]:
                kind, ref = ("relation", each) if isinstance(each, int) else ("way", each.get("id"))
                SubElement(relation, "member", type=kind, ref=str(ref), role=role)
        return relation

    def lanelet(self, id_, left, right, tags=None, **members):
        tags = {"type": "lanelet", "subtype": "road"} | (tags or {})
        return self.relation(id_, tags, left=left, right=right, **members)

    def strip(self, id_, start, end, tags=None, left_m=3.5, right_m=0.0, **members):
        bounds = self.line(start, end, left_m), self.line(start, end, right_m)
        return self.lanelet(id_, *bounds, tags, **members)

    def rule(self, id_, subtype, **members):
        self.relation(id_, {"type": "regulatory_element", "subtype": subtype}, **members)
        return id_

    def save(self, folder, projector="projector_type: Local\n"):
        folder.mkdir(exist_ok=True)
        ElementTree.ElementTree(self.root).write(folder / "lanelet2_map.osm")
        (folder / "map_projector_info.yaml").write_text(projector)
        return folder

    def _node(self, s, d):
        key = round(s, 3), round(d, 3)
        if key not in self._nodes:
            x, y, _ = place(s, d)
            self._nodes[key] = str(10_000 + len(self._nodes))
            node = self._add("node", self._nodes[key], {"local_x": x, "local_y": y, "ele": 19})
            node.attrib |= {"lat": "", "lon": ""}
        return self._nodes[key]

    def _add(self, name, id_, tags):
        element = SubElement(self.root, name, id=str(id_))
        for key, value in tags.items():
            SubElement(element, "tag", k=key, v=str(value))
        return element


def town():
    """Two lanes, a shoulder and an oncoming lane; a light, a crosswalk, and a turn to the right."""
    drawing = Drawing()
    stop_line = drawing.way([(STOP_LINE_M, 3.5), (STOP_LINE_M, -3.5)], {"type": "stop_line"})
    light = drawing.rule(LIGHT_GROUP, "traffic_light", ref_line=stop_line)
    limit = {"speed_limit": 36}
    pieces = {10: (0, 110, DASHED), 20: (110, 130, SOLID), 30: (130, 150, SOLID)}
    for tens, (start, end, paint) in (pieces | {40: (150, 400, DASHED)}).items():
        drawing.line(start, end, 0.0, paint)
        tags, rules = (
            (limit | {"turn_direction": "straight"}, [light]) if tens == 30 else (limit, [])
        )
        drawing.strip(tens + 1, start, end, tags, regulatory_element=rules)
        drawing.strip(tens + 2, start, end, tags, 0.0, -3.5, regulatory_element=rules)
        drawing.strip(tens + 3, start, end, limit, 3.5, 7.0)
    drawing.strip(14, 0, 110, {"subtype": "road_shoulder"}, -3.5, -6.0)
    angles = np.linspace(0, np.pi / 2, 9)
    outer, inner = (
        drawing.way(
            [(130 + r * np.sin(a), -12 + r * np.cos(a)) for a in angles], {"type": "virtual"}
        )
        for r in (12.0, 8.5)
    )
    drawing.lanelet(35, outer, inner, {"turn_direction": "right"}, regulatory_element=light)
    kerbs = (drawing.way([(s, -4.0), (s, 7.5)]) for s in (131.0, 134.0))
    drawing.lanelet(36, *kerbs, {"subtype": "crosswalk", "participant:pedestrian": "yes"})
    return drawing
