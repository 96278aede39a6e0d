# A bench for node software that talks to an NM3 modem. It makes auv.tty and buoy.tty in the current
# folder, and runs until Ctrl-C. To jam the modems, add --set jammers.intruder.strategy=static.
title: Two virtual NM3 modems, 750 m apart, and a jammer in their band
slots: endless

# The modems' own, so that jammers, nodes and sniffers that are added meet them.
band: {from: 24 kHz, to: 32 kHz, channels: 1}

modems:
  # A port can also be tcp://127.0.0.1:4001, or a serial device such as /dev/ttyUSB0.
  auv: {model: nm3, address: 1, port: "pty:auv.tty", at: [0, 0, 50]}
  buoy: {model: nm3, address: 2, port: "pty:buoy.tty", at: [750, 0, 50]}

jammers:
  intruder: {at: [600, -100, 50], level: 180 dB, waveform: noise, strategy: none}
