"""Ranges another NM3 modem, virtual or real: nm3_ping.py PORT ADDRESS. Needs pyserial."""

import sys

import serial

port = sys.argv[1].replace("tcp://", "socket://")
with serial.serial_for_url(port, baudrate=9600, timeout=10) as modem:
    modem.write(b"$P%03d" % int(sys.argv[2]))
    reply = modem.readline()
    if reply.startswith(b"$P"):
        reply = modem.readline()
if not reply.startswith(b"#R"):
    sys.exit(f"no range: {reply!r}")
round_trip_s = int(reply[6:11]) / 16000
print(f"{round_trip_s / 2 * 1500:.1f} m")
