# A grid of nodes 1 km apart, each of which seldom reaches past those beside it. The shortest way
# from west to east is through the centre, where a jammer sounds from slot 2000 to slot 6000. `etx`
# goes round it, and comes back when it stops. A fixed route through the centre is cut meanwhile:
#
#   seajam run detour --set network.routing=static --set nodes.west.via=centre
title: A route goes round a jammer, and comes back
slots: 9000
band: {from: 10 kHz, to: 12 kHz, channels: 1} # with nowhere to hop to

network:
  routing: etx
  retries: 5
  queue: 16 # so few packets can wait for the jammer to stop

nodes:
  north-west: {at: [0, 1000, 50], level: 134 dB, policy: hop}
  north: {at: [1000, 1000, 50], level: 134 dB, policy: hop}
  north-east: {at: [2000, 1000, 50], level: 134 dB, policy: hop}
  west: {at: [0, 0, 50], level: 134 dB, policy: hop, send_to: east, traffic: {every: 60 s}}
  centre: {at: [1000, 0, 50], level: 134 dB, policy: hop}
  east: {at: [2000, 0, 50], level: 134 dB, policy: hop}
  south-west: {at: [0, -1000, 50], level: 134 dB, policy: hop}
  south: {at: [1000, -1000, 50], level: 134 dB, policy: hop}
  south-east: {at: [2000, -1000, 50], level: 134 dB, policy: hop}

jammers:
  # It is faint, and so deafens only the node that it lies beside.
  intruder: {at: [1000, -40, 50], level: 120 dB, strategy: static, waveform: noise, continuous: true, active: false}

script:
  - {slot: 2000, set: {jammers.intruder.active: true}}
  - {slot: 6000, set: {jammers.intruder.active: false}}

expect:
  - {metric: network.delivery_ratio, slots: [2000, 6000], min: 0.9}
  - {metric: nodes.centre.acked, slots: [2000, 6000], max: 5} # packets that it passed on
  - {metric: nodes.centre.acked, slots: [8000, 9000], min: 75} # of about 87
