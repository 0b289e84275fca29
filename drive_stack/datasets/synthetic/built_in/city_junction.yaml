format: 1
description: A town street with a red light that turns green, and a right turn
duration: 28 s
road:
  lanes: 2
  oncoming: 2
  lane_width: 3.4
  speed_limit: 50 km/h
  pieces: [{length: 500}]
  crosswalks: [182.5]
  junctions:
    - position: 180
      lights: [{colour: red}, {at: 12, colour: green}]
ego: {lane: 1, speed: 40 km/h}
traffic: {density: 15, speed: 42 km/h, trucks: 0.02, seed: 0}
instructions:
  - {at: 0.5, say: "Take a right at the lights, please.", plan: turn_right}
