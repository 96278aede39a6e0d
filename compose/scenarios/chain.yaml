# A sensor's readings cross 4 km by way of three relays. Each node names its next hop, and
# `send_to` is the final destination. The second hop loses a frame in three, so with two repeats a
# packet gets over it with the chance 1 - (1/3)³ = 0.963. To try others:
#
#   seajam run chain --set network.retries=0
#   seajam run chain --set network.mac=csma
title: Readings cross a chain of relays
slots: 20000

network:
  routing: static
  retries: 2 # on each hop; then the packet is dropped

nodes:
  sensor: {at: [0, 0, 80], level: 142 dB, policy: hop, via: first, send_to: buoy, traffic: {every: 60 s}}
  first: {at: [1000, 0, 60], level: 142 dB, policy: hop, via: second}
  second: {at: [2000, 0, 60], level: 142 dB, policy: hop, via: third}
  third: {at: [3000, 0, 60], level: 142 dB, policy: hop} # with no `via`, straight to the destination
  buoy: {at: [4000, 0, 10], level: 142 dB}

links:
  - {from: first, to: second, frame_loss: 0.333}

expect:
  - {metric: network.delivery_ratio, min: 0.93, max: 0.99}
  - {metric: network.delay_s, max: 30}
