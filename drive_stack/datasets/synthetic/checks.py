"""Refuses a road whose parts do not fit together."""

from __future__ import annotations

from itertools import combinations

import shapely

from drive_stack.datasets.synthetic.amounts import MAX_ROAD_M
from drive_stack.datasets.synthetic.network import Network
from drive_stack.errors import InputError
from drive_stack.world.roadmap import OUTLASTS_M

CLEARANCE_M = 5.0  # Between a junction and the next thing, and inside the tightest bend.


def check_road(network: Network) -> None:
    road, length_m = network.road, network.main.curve.length
    if not 0 < length_m <= MAX_ROAD_M:
        raise InputError(
            f"the road is {length_m:.0f} m long; give it pieces, up to {MAX_ROAD_M:.0f} m in all"
        )
    for piece in road.pieces:
        least_m = CLEARANCE_M + (network.left_m if piece.angle > 0 else -network.right_m)
        if abs(piece.curvature) * least_m > 1:
            raise InputError(
                f"a bend is too tight for the road; give it a radius over {least_m:.0f} m"
            )
    for position in road.crosswalks:
        if position > length_m:
            raise InputError(f"the crosswalk at {position:g} m is beyond the road's end; move it")
    for line in road.solid_lines:
        low, high = sorted(line.between)
        if high - low != 1 or not {low, high} <= set(network.main.lanes_at(0.0)):
            raise InputError(
                f"lanes {low} and {high} are not neighbours; put the solid line between two"
            )
        if not line.start < (length_m if line.end is None else line.end) <= length_m:
            raise InputError(
                f"a solid line must run forwards within the road's {length_m:.0f} m; move it"
            )
    _check_lane_end(network, _check_junctions(network))
    _check_streets_are_apart(network)


def _check_streets_are_apart(network: Network) -> None:
    """Streets that met outside a junction would have traffic drive through each other."""
    curves = [network.main.curve, *(passages[1].way.curve for passages in network.junctions)]
    road, *crossing = (shapely.LineString(c.polylines(0.0, c.length, [0.0])[0]) for c in curves)
    if not road.is_simple or any(road.intersection(s).geom_type != "Point" for s in crossing):
        raise InputError("the road comes round to itself or to a cross street; bend it less")
    half_widths_m = [j.cross_lanes * network.road.lane_width for j in network.road.junctions]
    streets = shapely.buffer(crossing, half_widths_m, cap_style="flat")
    if any(a.intersects(b) for a, b in combinations(streets, 2)):
        raise InputError("two cross streets run into each other; bend the road less between them")


def _check_junctions(network: Network) -> float:
    """Returns the station from which the road is free of them."""
    curve, free_m = network.main.curve, CLEARANCE_M
    for passage, *_ in network.junctions:
        which = f"the junction from {passage.entry_m:g} to {passage.exit_m:g} m"
        if passage.entry_m < free_m:
            raise InputError(
                f"{which} is too near what comes before it; move it beyond {free_m:g} m"
            )
        free_m = passage.exit_m + CLEARANCE_M
        if free_m > curve.length or not curve.is_straight(passage.entry_m, passage.exit_m):
            raise InputError(f"{which} does not fit on a straight; move it or lengthen the piece")
    return free_m


def _check_lane_end(network: Network, first_m: float) -> None:
    road, last_m = network.road, network.main.curve.length - OUTLASTS_M - CLEARANCE_M
    if road.lane_end is None:
        return
    outer_lanes = (road.lanes,) if road.kerbside else (1, road.lanes)
    if road.lanes == 1 or road.lane_end.lane not in outer_lanes:
        raise InputError(
            f"lane {road.lane_end.lane} cannot end; choose a lane with another on one side "
            "and no lane, bike lane or shoulder on the other"
        )
    if not first_m <= road.lane_end.position <= last_m:
        raise InputError(
            "a lane ends after the last junction and before the road does; "
            f"give it a position from {first_m:.0f} to {last_m:.0f} m"
        )
