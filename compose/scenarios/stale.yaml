# Sound is slow, so a node senses what a far primary did some time ago. This one is 4.5 km away:
# 3 s, or three slots. Sensing makes no errors here, and yet the node sends into the primary.
# Remove `timing`, and the derived guard waits the primary out: no collisions, but in slots of 4 s.
title: Far primaries and a short guard make sensing stale
slots: 4000

timing: {guard: 200 ms, slot: 1.2 s}
sensing: {model: perfect}

primaries:
  licensee: {at: [0, 4500, 50], level: 195 dB, busy_to_idle: 0.2, idle_to_busy: 0.2}

nodes:
  auv: {at: [0, 0, 50], send_to: buoy, policy: random}
  buoy: {at: [300, 0, 50]}

expect:
  # A channel was idle three slots ago with chance 1/2, and is then busy now with chance
  # (1 - 0.6^3)/2: together 0.196.
  - {metric: nodes.auv.collision_rate, min: 0.17, max: 0.22}
