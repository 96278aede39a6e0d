# A UDP tunnel through a jammed sea, until Ctrl-C. What is sent to port 9000 comes out at port 9001,
# and what a server there replies goes back to whoever sent it. Try --realtime=20.
title: UDP datagrams over a secondary link, under a sweeping jammer
slots: endless

nodes:
  # Each client that sends to `udp_in` gets its own replies.
  auv: {at: [0, 0, 50], send_to: buoy, payload: 256 B, udp_in: 9000}
  # The server at `udp_out` sees each client as a port of its own, and replies there.
  buoy: {at: [300, 0, 50], send_to: auv, payload: 256 B, udp_in: 9002, udp_out: 9001}

jammers:
  intruder: {at: [150, -50, 50], strategy: sweep}
