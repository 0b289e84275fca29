format: 1
description: A town street with parked cars, a crosswalk and a free stretch of kerb
duration: 25 s
road:
  lanes: 1
  oncoming: 1
  speed_limit: 40 km/h
  kerbside: shoulder
  pieces: [{length: 500}]
  crosswalks: [140]
ego: {lane: 1, speed: 30 km/h}
actors:
  - {ahead: 8, lane: 0}
  - {ahead: 15, lane: 0}
  - {ahead: 22, lane: 0}
  - {ahead: 29, lane: 0}
  - {ahead: 135, lane: 0}
  - {ahead: 142, lane: 0}
  - {ahead: 60, lane: 0, oncoming: true}
traffic: {density: 10, speed: 32 km/h, trucks: 0, seed: 0}
instructions:
  - {at: 0.5, say: "This is close enough, you can let me out here.", plan: pull_over}
