format: 1
description: Dense stop-and-go traffic, in which a gap has to be waited for
duration: 30 s
road:
  lanes: 3
  speed_limit: 100 km/h
  pieces: [{length: 700}]
ego: {lane: 2, position: 150}
traffic: {density: 45, speed: 22 km/h, lane_step: 3 km/h, waves: 0.7, seed: 2}
instructions:
  - {at: 0.5, say: "Get into the right lane when you find a gap.", plan: right}
