# A learner trains a small net on what it overhears, and strikes where it expects the next frame.
# `dodge` answers by running such a net on itself. Try --set nodes.auv.policy=myopic-ack, or
# --set jammers.intruder.strategy=predictor.
title: A jammer that learns against a node that learns
slots: 4000

primaries:
  licensee:
    at: [300, 120, 50]
    busy_to_idle: [0.20, 0.06, 0.15, 0.10]
    idle_to_busy: [0.05, 0.14, 0.10, 0.10]

nodes:
  auv: {at: [0, 0, 50], send_to: buoy, policy: dodge}
  buoy: {at: [300, 0, 50]}

jammers:
  intruder: {at: [300, -100, 50], strategy: learner}

expect:
  # A jammer that guessed would hit one frame in eight.
  - {metric: nodes.auv.jam_probability, slots: [1000, 4000], min: 0.2, seeds: 3}
  - {metric: nodes.auv.throughput, min: 0.45, seeds: 3}
