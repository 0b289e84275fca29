"""Writes CommonRoad XML."""

import numpy as np

from tests.datasets.roads import crossroads, drive


def tag(name, *content, **attributes):
    written = "".join(f' {key}="{value}"' for key, value in attributes.items())
    return f"<{name}{written}>{''.join(map(str, content))}</{name}>"


def fields(**values):
    return "".join(tag(name, value) for name, value in values.items())


def points(rows):
    return "".join(tag("point", fields(x=x, y=y)) for x, y in rows)


def state(name, step, x, y, heading, speed):
    exact = {"time": step, "orientation": heading, "velocity": speed}
    values = (tag(key, tag("exact", value)) for key, value in exact.items())
    return tag(name, tag("position", points([(x, y)])), *values)


def lanelet(lane, *extra, right_marking="dashed"):
    return tag(
        "lanelet",
        tag("leftBound", points(lane.left_edge)),
        tag("rightBound", points(lane.right_edge), fields(lineMarking=right_marking)),
        *(tag("successor", ref=id_) for id_ in lane.successors),
        *extra,
        id=lane.id,
    )


def car(name, id_, step_s, *extra, first_step=0):
    """Ten seconds northwards at 4 m/s."""
    steps = np.arange(round(10 / step_s) + 1)
    poses = drive(crossroads(), ["5"], 0, 4, steps * step_s)
    states = [(first_step + step, *pose, 4) for step, pose in zip(steps, poses, strict=True)]
    return tag(
        name,
        *extra,
        fields(type="car", shape=tag("rectangle", fields(length=4.5, width=1.8))),
        state("initialState", *states[0]),
        tag("trajectory", *(state("state", *values) for values in states[1:])),
        id=id_,
    )


def write(path, *content, version="2018b", step_s=0.1, country="USA"):
    """Without content, the crossroads and one car."""
    content = content or [*map(lanelet, crossroads()), car("obstacle", 70, step_s)]
    header = {"commonRoadVersion": version, "timeStepSize": step_s, "benchmarkID": f"{country}_T-1"}
    path.write_text(tag("commonRoad", *content, **header))
    return path
