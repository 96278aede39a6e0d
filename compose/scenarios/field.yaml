# Forty sensors are scattered over 5 km by 5 km, and each reaches about 1.5 km. They learn their ways
# to the sink from one another's beacons. Those near it carry everyone's packets, and so drain their
# batteries first. Each seed draws another layout, so a sweep averages over layouts:
#
#   seajam sweep field --vary network.routing=etx,flooding --seeds 5 --out runs/field
title: A field of sensors reports to a sink
slots: 6000
band: {from: 10 kHz, to: 12 kHz, channels: 1}

network:
  routing: etx
  mac: csma
  retries: 7

nodes:
  sensor:
    count: 40
    at: [[0, 5000], [0, 5000], [60, 100]] # each range is drawn from the seed
    level: 138 dB
    policy: hop
    send_to: sink
    traffic: {poisson: 30 min}
    battery: 2 Wh
    draw: {transmit: 10 W, listen: 10 mW, sleep: 1 mW}
  sink: {at: [2500, 2500, 10], level: 138 dB, policy: hop}

expect:
  - {metric: network.delivery_ratio, min: 0.9}
