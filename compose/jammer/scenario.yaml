# With seajam and its Python client installed, this also runs by `seajam test scenario.yaml`.
title: A Python jammer against a link
slots: 1000

nodes:
  auv: {at: [0, 0, 50], send_to: buoy, policy: random}
  buoy: {at: [300, 0, 50]}

jammers:
  intruder: {at: [300, -100, 50]}

programs:
  sweeper: {command: [python3, sweep_jammer.py], folder: ../../examples, plays: intruder}

expect:
  # It meets a node that hops at random in one slot of eight.
  - {metric: nodes.auv.jam_probability, min: 0.08, max: 0.17}
