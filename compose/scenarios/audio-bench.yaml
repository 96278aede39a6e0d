# A bench for software modems, such as minimodem and Dire Wolf. It makes the pipes auv.tx, auv.rx,
# buoy.tx and buoy.rx in the current folder, and runs until Ctrl-C. They carry 16-bit samples.
# To jam the modems, add --set jammers.intruder.strategy=static.
title: Two audio modems, 500 m apart, and a jammer in their band
slots: endless

# Jammers keep to the band, so here it is the one that 1200-baud FSK fills. Its middle is 1,700 Hz.
band: {from: 500 Hz, to: 2900 Hz, channels: 1}

modems:
  # A port can also be tcp://127.0.0.1:4001.
  auv: {model: audio, rate: 48 kHz, port: "pipe:auv", at: [0, 0, 50]}
  buoy: {model: audio, rate: 48 kHz, port: "pipe:buoy", at: [500, 0, 50]}

jammers:
  # It is as far from the buoy as the sender is, so their levels compare as they stand.
  intruder: {at: [500, 500, 50], level: 175 dB, waveform: noise, continuous: true, strategy: none}
