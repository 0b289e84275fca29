"""Pedestrians who cross the road, and the traffic that stops for them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from drive_stack.datasets.synthetic.fleet import Fleet
from drive_stack.datasets.synthetic.network import Network
from drive_stack.datasets.synthetic.right_of_way import FIRM_MPS2
from drive_stack.datasets.synthetic.spec import Pedestrian
from drive_stack.world.scenario import FRAME_S
from drive_stack.world.scene import COLUMNS, HEADING, LENGTH, VX, VY, WIDTH
from planners.boxes import Floats

SIZE_M = 0.6
OFF_ROAD_M = 0.5
BERTH_M = 2.5  # Traffic keeps this far from someone in the road, measured from a lane's centre.
NOTICE_S = 6.0


@dataclass(frozen=True)
class Walker:
    network: Network
    name: str
    pedestrian: Pedestrian
    position_m: float

    def states(self, frames: int) -> Floats:
        start_m, direction = self._start
        width_m = self.network.left_m - self.network.right_m + 2 * OFF_ROAD_M
        walked = self.pedestrian.speed * (np.arange(frames) * FRAME_S - self.pedestrian.at)
        speed = np.where((walked >= 0) & (walked < width_m), self.pedestrian.speed, 0.0)
        offsets = start_m + direction * np.clip(walked, 0.0, width_m)
        states = np.zeros((frames, COLUMNS))
        states[:, :LENGTH] = self.network.main.curve.place(self.position_m, offsets)
        states[:, HEADING] += direction * np.pi / 2
        states[:, [LENGTH, WIDTH]] = SIZE_M
        states[:, VX] = speed * np.cos(states[:, HEADING])
        states[:, VY] = speed * np.sin(states[:, HEADING])
        return states

    def hold(self, fleet: Fleet, time_s: float, hold_m: Floats) -> None:
        """Lowers `hold_m` for those whose lane the walker is in or will soon reach."""
        main, speed = self.network.main, self.pedestrian.speed
        start_m, direction = self._start
        for way, facing, position_m in (
            (main, 1, self.position_m),
            (self.network.oncoming, -1, main.curve.length - self.position_m),
        ):
            lanes_m = [
                direction * (facing * way.offset(n) - start_m) for n in range(1, way.lanes + 1)
            ]
            for lane, lane_m in enumerate(lanes_m, 1):
                to_walk_m = lane_m - speed * (time_s - self.pedestrian.at)
                if -BERTH_M < to_walk_m < BERTH_M + NOTICE_S * speed:
                    distance = position_m - fleet.s - fleet.half_length
                    in_lane = (fleet.way == way.id) & (np.abs(fleet.lane - lane) < 1)
                    waits = in_lane & (fleet.speed**2 < 2 * FIRM_MPS2 * distance)
                    hold_m[waits] = np.minimum(hold_m[waits], position_m - SIZE_M)

    @property
    def _start(self) -> tuple[float, int]:
        """The offset at which the walker waits, and the sign of the way across."""
        network = self.network
        side = self.pedestrian.comes_from or network.road.drive_on
        kerb_m = network.left_m if side.sign > 0 else network.right_m
        return kerb_m + side.sign * OFF_ROAD_M, -side.sign
