# A brackish sea in summer, with last winter's cold water between a warm surface and a salty deep.
# Sound is slowest there, so it is trapped and meets neither the waves nor the mud. A jammer in that
# duct stops a link 15 km away. At slot 300 it is hauled up to 8 m, out of the duct, and the same
# power does no harm. To see the duct:
#
#   seajam link duct intruder mooring --report runs/duct
title: A duct carries a jammer 15 km
slots: 600

sea:
  profile: [[0, 1480], [15, 1480], [30, 1440], [55, 1422], [80, 1436], [200, 1442]]
  bottom: clay
  absorption: francois-garrison
  temperature: 5
  salinity: 8

nodes:
  auv: {at: [15000, 0, 50], level: 165 dB, send_to: mooring, policy: dodge}
  mooring: {at: [15000, 1000, 60], level: 165 dB}

jammers:
  # It covers the whole band, all of which carries far in water with so little salt.
  intruder: {at: [0, 0, 52], level: 195 dB, strategy: static, width: 8, waveform: noise}

script:
  - {slot: 300, set: {jammers.intruder.at: [0, 0, 8]}}

expect:
  # Its sound takes 10 s to arrive, and as long to end.
  - {metric: nodes.auv.jam_probability, slots: [10, 300], min: 0.75}
  - {metric: nodes.auv.jam_probability, slots: [310, 600], max: 0.1}
  - {metric: nodes.auv.throughput, slots: [310, 600], min: 0.75}
