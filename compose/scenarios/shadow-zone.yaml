# A warm mixed layer lies on a thermocline. The jammer's sound either stays in the layer, or is bent
# down into a soft bottom, so 6 km off there is a shadow under the layer. The AUV starts in the
# layer, where it is jammed, and from slot 200 dives into the shadow. It ends as far from the
# mooring as it began, and 1 m farther from the jammer. To see the shadow, and straight lines:
#
#   seajam link shadow-zone intruder auv --report runs/shadow
#   seajam run shadow-zone --set sea=null
title: An AUV dives into a shadow zone to escape a jammer
slots: 600
band: {from: 10 kHz, to: 12 kHz, channels: 1} # with nowhere to hop to

sea:
  profile: [[0, 1520], [50, 1520.8], [120, 1495], [200, 1490]] # depth and sound speed
  bottom: clay
  wind: 3 m/s

nodes:
  mooring: {at: [6000, 400, 80], level: 165 dB, send_to: auv, policy: aloha, load: 1}
  auv: {at: [6000, 0, 30], level: 165 dB}

jammers:
  intruder: {at: [0, 0, 20], level: 190 dB, strategy: static, waveform: noise}

script:
  - {slot: 200, set: {nodes.auv.waypoints: [[6000, 0, 130]]}}

expect:
  - {metric: nodes.mooring.jam_probability, slots: [10, 200], min: 0.75}
  - {metric: nodes.mooring.jam_probability, slots: [300, 600], max: 0.15}
  - {metric: nodes.mooring.throughput, slots: [300, 600], min: 0.85}
