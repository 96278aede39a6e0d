# With seajam installed, this also runs by `seajam test scenario.yaml`, and with --docker once the
# image is built.
title: A modem application under test
slots: 60
band: {from: 24 kHz, to: 32 kHz, channels: 1}

modems:
  auv: {address: 1, at: [0, 0, 50]}
  buoy: {address: 2, at: [750, 0, 50]}

jammers:
  intruder: {at: [600, -100, 50], level: 180 dB, waveform: noise, strategy: none}

programs:
  pinger: {command: [python3, nm3_ping.py, "{auv}", "2"], folder: ../../examples, image: seajam-pinger}
