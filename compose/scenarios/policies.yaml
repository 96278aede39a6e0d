# The sea of `reference`, for comparing the policies. Alone it plays `dodge`; this plays them all:
#
#   seajam sweep policies --seeds 50 --out runs/policies \
#     --vary jammers.intruder.strategy=none,static,random,myopic,adaptive,sweep,follower,predictor \
#     --vary nodes.auv.policy=random,myopic,myopic-ack,mab-aca,dodge
#
# With the same seed, every policy meets the same primaries. The two myopic ones are told their
# parameters; the others are not.
title: The access policies side by side
slots: 10000

sensing:
  model: fixed
  false_alarm: [0.10, 0.20, 0.05, 0.15, 0.25, 0.15, 0.10, 0.20]
  miss:        [0.15, 0.10, 0.20, 0.05, 0.15, 0.25, 0.20, 0.10]

primaries:
  licensee:
    channel: each
    at: [300, 120, 50]
    busy_to_idle: [0.20, 0.06, 0.15, 0.10, 0.04, 0.14, 0.20, 0.39]
    idle_to_busy: [0.05, 0.14, 0.10, 0.10, 0.16, 0.06, 0.30, 0.21]

nodes:
  auv: {at: [0, 0, 50], send_to: buoy, policy: dodge, mab_aca: {gains: equal}}
  buoy: {at: [300, 0, 50]}

jammers:
  intruder: {at: [300, -100, 50], strategy: adaptive}

expect:
  - {metric: nodes.auv.throughput, min: 0.65}
  - {metric: nodes.auv.jam_probability, max: 0.1}
