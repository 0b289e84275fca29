format: 1
description: Three lanes of moderate traffic, and a car alongside that must clear first
duration: 12 s
road:
  lanes: 3
  speed_limit: 110 km/h
  kerbside: shoulder
  pieces: [{length: 300}, {radius: 1200, angle: 12}, {length: 250}]
ego: {lane: 2, position: 150, speed: 90 km/h}
actors:
  - {name: alongside, ahead: 1, lane: 3, speed: 104 km/h}
traffic: {density: 12, speed: 84 km/h, lane_step: 8 km/h, seed: 0}
instructions:
  - {say: "Could you move over one lane to the left?", plan: left}
