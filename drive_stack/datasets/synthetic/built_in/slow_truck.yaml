format: 1
description: A slow truck ahead on a two-lane motorway, and a faster car to let by
duration: 25 s
road:
  lanes: 2
  speed_limit: 100 km/h
  kerbside: shoulder
  pieces: [{length: 400}, {radius: 1500, angle: -10}, {length: 400}]
ego: {lane: 1, speed: 70 km/h}
actors:
  - {name: truck, kind: truck, ahead: 45, speed: 60 km/h}
  - {name: passing, ahead: -20, lane: 2, speed: 100 km/h}
  - {ahead: 110, lane: 2, speed: 100 km/h}
  - {ahead: -60, speed: 60 km/h}
instructions:
  - {at: 0.5, say: "Can we get around this truck?", plan: overtake}
