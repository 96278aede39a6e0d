# Five nodes of the MISSION 2012 sea trial, with the measured share of frames that each way lost
# (Chitre et al., OCEANS 2013, as UnetStack gives it). Real links are far from symmetric: n22 loses
# 64% of its frames to n28, which loses 16% of its own to n22.
#
# The script sounds each of the ten pairs for 500 slots, while the others are off. Both of a pair
# send in every slot. A frame lasts 0.148 s and the shortest way takes 0.188 s, so the two cross in
# the water, and nothing but the measured losses decides which arrive. To try a protocol of your own
# on these links, keep the places and `links`, and drop the rest.
title: The twenty measured links of the MISSION 2012 sea trial
slots: 5000

anchors:
  sounder: &sounder {send_to: all, policy: aloha, load: 1, payload: 8 B}

nodes:
  n21: {<<: *sounder, at: [0, 0, 5]}
  n22: {<<: *sounder, at: [398, -105, 18]}
  n27: {<<: *sounder, at: [-434, -499, 12], active: false}
  n28: {<<: *sounder, at: [-32, 279, 20], active: false}
  n29: {<<: *sounder, at: [-199, -307, 12], active: false}

links:
  - {from: n21, to: n22, frame_loss: 0.157}
  - {from: n21, to: n27, frame_loss: 0.643}
  - {from: n21, to: n28, frame_loss: 0.197}
  - {from: n21, to: n29, frame_loss: 0.239}
  - {from: n22, to: n21, frame_loss: 0.184}
  - {from: n22, to: n27, frame_loss: 0.870}
  - {from: n22, to: n28, frame_loss: 0.639}
  - {from: n22, to: n29, frame_loss: 0.435}
  - {from: n27, to: n21, frame_loss: 0.326}
  - {from: n27, to: n22, frame_loss: 0.826}
  - {from: n27, to: n28, frame_loss: 0.975}
  - {from: n27, to: n29, frame_loss: 0.023}
  - {from: n28, to: n21, frame_loss: 0.038}
  - {from: n28, to: n22, frame_loss: 0.160}
  - {from: n28, to: n27, frame_loss: 0.760}
  - {from: n28, to: n29, frame_loss: 0.900}
  - {from: n29, to: n21, frame_loss: 0.070}
  - {from: n29, to: n22, frame_loss: 0.070}
  - {from: n29, to: n27, frame_loss: 0.018}
  - {from: n29, to: n28, frame_loss: 0.871}

script:
  - {slot: 500, set: {nodes.n22.active: false, nodes.n27.active: true}} # n21 and n27
  - {slot: 1000, set: {nodes.n27.active: false, nodes.n28.active: true}} # n21 and n28
  - {slot: 1500, set: {nodes.n28.active: false, nodes.n29.active: true}} # n21 and n29
  - {slot: 2000, set: {nodes.n21.active: false, nodes.n22.active: true}} # n22 and n29
  - {slot: 2500, set: {nodes.n29.active: false, nodes.n27.active: true}} # n22 and n27
  - {slot: 3000, set: {nodes.n27.active: false, nodes.n28.active: true}} # n22 and n28
  - {slot: 3500, set: {nodes.n22.active: false, nodes.n27.active: true}} # n27 and n28
  - {slot: 4000, set: {nodes.n28.active: false, nodes.n29.active: true}} # n27 and n29
  - {slot: 4500, set: {nodes.n27.active: false, nodes.n28.active: true}} # n28 and n29

expect:
  # Of 500 frames each way, within four standard deviations of 63.9% and 16.0%.
  - {metric: nodes.n22.lost.link, slots: [3000, 3500], min: 277, max: 362}
  - {metric: nodes.n28.lost.link, slots: [3000, 3500], min: 48, max: 112}
  - {metric: nodes.*.lost.collision, max: 0}
  - {metric: nodes.*.lost.half_duplex, max: 0}
