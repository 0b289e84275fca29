format: 1
description: Left-hand traffic on a long bend, where the fast lane is to the right
duration: 15 s
road:
  lanes: 2
  oncoming: 2
  drive_on: left
  speed_limit: 60 mph
  pieces: [{length: 120}, {radius: 450, angle: 60}, {length: 250}]
ego: {lane: 1, position: 150, speed: 50 mph}
traffic: {density: 10, speed: 48 mph, lane_step: 7 mph, seed: 0}
instructions:
  - {at: 0.5, say: "Pop into the fast lane, would you?", plan: fast_lane}
