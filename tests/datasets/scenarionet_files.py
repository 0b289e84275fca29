"""Writes ScenarioNet pickles."""

import pickle

import numpy as np

from tests.datasets.roads import crossroads, drive, line

STEPS = 50


def track(type_, poses, length=4.5, width=1.8, valid=None):
    state = {
        "position": np.column_stack([poses[:, :2], np.zeros(STEPS)]).astype(np.float32),
        "heading": poses[:, 2],
        "velocity": np.gradient(poses[:, :2], 0.1, axis=0),
        "length": np.full((STEPS, 1), length),
        "width": np.full(STEPS, width),
        "valid": np.ones(STEPS) if valid is None else valid,
    }
    return {"type": type_, "state": state}


def scene():
    """The crossroads as Waymo's converter gives it, with kerbs along the western arm."""
    features = {
        lane.id: {
            "type": "LANE_SURFACE_STREET",
            "polyline": lane.centreline,
            "exit_lanes": [int(id_) for id_ in lane.successors],
            "speed_limit_kmh": np.float64(36),
            "width": np.zeros((len(lane.centreline), 2)),
        }
        for lane in crossroads()
    }
    features |= {
        30: {"type": "ROAD_EDGE_BOUNDARY", "polyline": line((-100, -10), (-10, -10))},
        31: {"type": "ROAD_EDGE_BOUNDARY", "polyline": line((-10, 3.3), (-100, 3.3))},
        32: {"type": "ROAD_LINE_SOLID_SINGLE_WHITE", "polyline": line((-30, -3.5), (-10, -3.5))},
        33: {"type": "STOP_SIGN", "lane": [14], "position": np.array([4.0, -11, 0])},
        34: {"type": "CROSSWALK", "polygon": np.array([[10.0, -8], [13, -8], [13, 4], [10, 4]])},
    }
    poses = drive(crossroads(), ["1", "13", "6"], 70, 10, np.arange(STEPS) / 10)
    shown = ["LANE_STATE_ARROW_STOP", "LANE_STATE_GO", "LANE_STATE_FLASHING_STOP"]
    states = {"object_state": shown + [None] * (STEPS - len(shown))}
    return {
        "metadata": {"ts": np.arange(STEPS) * 0.1002, "sdc_id": "9", "dataset": "waymo"},
        "tracks": {
            8: track("CYCLIST", poses + np.array([0, 20, 0]), valid=np.arange(STEPS) >= 10),
            9: track("VEHICLE", poses),
        },
        "dynamic_map_states": {
            "13": {"lane": 13, "state": states, "stop_point": np.array([-11, -1.75, 0])}
        },
        "map_features": features,
    }


def write(path, content=None, protocol=4):
    path.write_bytes(pickle.dumps(scene() if content is None else content, protocol))
    return path
