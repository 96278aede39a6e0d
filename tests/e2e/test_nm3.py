"""Virtual NM3 modems, driven over their ports as node software would."""

import csv
import os
import random
import re
import select
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import PATIENCE_S, free_port, wait_until
from hosts import Host, bench
from rig import EXAMPLES, Rig

STATUS = b"#A001V21845R001.001.000B2021-05-26T09:23:46"
JAMMED = {"jammers.intruder.strategy": "static"}


def received(line):
    """A packet's line, from a modem that is not moving."""
    return re.compile(re.escape(line) + rb"Q\d\dD\+000")


def spectrum(host):
    host.ask(b"$S", b"$S")
    head, *bins, end = struct.unpack("<7s257H2s", host.read(523))
    assert (head, end) == (b"#S00257", b"\r\n")
    return bins


def test_a_ping_gives_the_range_and_takes_its_time():
    with bench({}, "--out", "out", speed=1) as rig, Host("auv.tty") as auv:
        sent = time.monotonic()
        auv.ask(b"$P002", b"$P002", b"#R002T16000")
        assert time.monotonic() - sent > 2 * (0.105 + 0.5) + 0.04
        assert "delivered" in rig.await_message("auv ->")
        assert rig.interrupt()["realtime"]["speed"] == 1
    ping, ack = csv.DictReader(Path("out/trace.csv").read_text().splitlines())
    assert float(ping["duration_s"]) == float(ack["duration_s"]) == 0.105
    assert float(ack["start_s"]) - float(ping["start_s"]) == pytest.approx(0.645, abs=2e-6)
    assert not os.path.lexists("auv.tty") and not os.path.lexists("buoy.tty")


def test_every_command():
    with bench(), Host("auv.tty") as auv, Host("buoy.tty") as buoy:
        auv.ask(b"$?", STATUS)
        auv.ask(b"$B05hello", b"$B05")
        buoy.expect(received(b"#B00105hello"))
        auv.ask(b"$U00902no$U00203yes", b"$U00902", b"$U00203")
        buoy.expect(received(b"#U03yes"))
        buoy.ask(b"$M00102hi", b"$M00102", b"#R001T16000")
        auv.expect(received(b"#U02hi"))
        auv.ask(b"$V002", b"$V002", received(b"#B00206V21845"))
        auv.ask(b"$E00204echo", b"$E00204", received(b"#B00204echo"))
        buoy.ask(b"$A000", b"#A000")
        auv.ask(b"$P002", b"$P002", b"#TO")
        auv.ask(b"$P000", b"$P000", b"#R000T16000")


def test_payloads_of_any_bytes_arrive_unchanged():
    payloads = [b"$#\r\n\0$?", *(bytes(range(low, low + 64)) for low in range(0, 256, 64))]
    with bench(), Host("auv.tty") as auv, Host("buoy.tty") as buoy:
        for payload in payloads:
            auv.ask(b"$U002%02d%b" % (len(payload), payload), b"$U002%02d" % len(payload))
            buoy.expect(received(b"#U%02d%b" % (len(payload), payload)))


def test_bad_bytes_get_e_and_no_more():
    with bench() as rig, Host("auv.tty") as auv:
        for bad in b"$Z", b"$P001", b"$P256", b"$P0x2", b"$B01x", b"$U00104$?$?", b"$B05ab", b"$":
            auv.ask(b"\r\nnoise" + bad, b"E")
        noise = random.Random(1).randbytes(3000).replace(b"$", b"$z")
        auv.ask(noise, *[b"E"] * noise.count(b"$"))
        auv.ask(b"$?", STATUS)
        assert rig.interrupt()["modems"]["auv"]["sent"] == 0


def test_a_jammer_silences_pings_and_shows_in_the_spectrum():
    with bench(), Host("auv.tty") as auv:
        quiet = spectrum(auv)
    with bench(JAMMED) as rig, Host("auv.tty") as auv:
        auv.ask(b"$M00264" + bytes(64), b"$M00264", b"#TO")
        assert "lost to jammer intruder" in rig.await_message("auv ->")
        for _ in range(5):
            auv.ask(b"$P002", b"$P002", b"#TO")
        loud = spectrum(auv)
        auv.ask(b"$N", b"$N")
        noise = auv.read(25)
    assert [k for k in range(257) if loud[k] > 10 * quiet[k]] == list(range(77, 103))  # 24-32 kHz
    # 180 dB, less 41.8 dB of spreading and 4.4 dB of absorption over 608 m, in steps of 40 dB.
    assert int(noise[3:9]) == pytest.approx(10 ** ((180 - 46.2 - 40) / 20), rel=0.1)


def test_nodes_sense_packets_and_the_sniffer_hears_them():
    settings = {
        "sensing.model": "perfect",
        "nodes.a": "{at: [0, 50, 50], send_to: b, policy: random}",
        "nodes.b.at": "[50, 50, 50]",
        "sniffers.watch.at": "[100, 0, 50]",
        "nodes.a.level": "120 dB",
    }
    with bench(settings, "--out", "out", speed=10) as rig, Host("auv.tty") as auv:
        auv.ask((b"$B64" + bytes(64)) * 2 + b"$P009", b"$B64", b"$B64", b"$P009", b"#TO")
        rig.interrupt()
    frames = list(csv.DictReader(Path("out/trace.csv").read_text().splitlines()))
    packet = next(frame for frame in frames if frame["sender"] == "auv")
    slots = {int(frame["slot"]) for frame in frames if frame["sender"] == "a"}
    during = int(packet["slot"]) + 2
    assert during not in slots and max(slots) > during
    verdicts = csv.DictReader(Path("out/verdicts.csv").read_text().splitlines())
    assert next(row for row in verdicts if int(row["slot"]) == during)["verdict"] != "empty"


def test_a_host_that_reopens_the_port_gets_nothing_stale():
    with bench(), Host("buoy.tty") as buoy:
        with Host("auv.tty") as auv:
            auv.ask(b"$?$S$P009$B03bye$U00", STATUS)  # and leaves the rest unread
        buoy.expect(received(b"#B00103bye"))
        buoy.ask(b"$M00104gone", b"$M00104", b"#R001T16000")
        with Host("auv.tty") as auv:
            auv.ask(b"$P002", b"$P002", b"#R002T16000")


def test_reopening_at_once_abandons_a_ping_and_a_second_opener_does_not():
    with bench(speed=10):
        with Host("auv.tty") as auv:
            auv.ask(b"$P002", b"$P002", b"#R002T16000")
            auv.ask(b"$P009", b"$P009")
            if select.select([auv.line], [], [], 0)[0]:
                auv.expect(b"#TO")  # on a very slow computer
        with Host("auv.tty") as auv:
            for _ in range(2):
                with Host("auv.tty") as shell:
                    shell.send(b"$P002")
                auv.expect(b"$P002", b"#R002T16000")


def test_a_port_never_replaces_a_file(seajam):
    Path("auv.tty").write_text("mine")
    Path("buoy.tty").symlink_to("elsewhere")
    assert "exists" in seajam("run", "nm3-bench", "--no-out", status=3).stderr
    assert Path("auv.tty").read_text() == "mine" and os.readlink("buoy.tty") == "elsewhere"

    Path("buoy.tty").unlink()
    port = f"--set=modems.auv.port={Path('auv.tty').absolute()}"
    assert "serial device" in seajam("run", "nm3-bench", "--no-out", port, status=3).stderr
    assert Path("auv.tty").read_text() == "mine"


def test_a_port_in_use_is_refused_and_a_killed_modems_is_taken_over(seajam):
    with Rig("nm3-bench", {"modems.auv.external": True}) as rig:
        with subprocess.Popen(rig.invitation()) as modem:
            wait_until(Path("auv.tty").exists)
            rig.await_ports(1)
            modem.kill()
        other = ["--set=modems.auv.port=pty:other.tty"]
        assert "exists" in seajam("run", "nm3-bench", "--no-out", *other, status=3).stderr
        assert Path("buoy.tty").exists()
    assert Path("auv.tty").is_symlink()
    with bench(), Host("auv.tty") as auv:
        auv.ask(b"$?", STATUS)


def test_a_tcp_port_serves_one_host_after_another():
    port = free_port()
    with bench({"modems.auv.port": f"tcp://127.0.0.1:{port}"}):
        listeners = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        bound = [row[1] for row in listeners if row[1].endswith(f":{port:04X}") and row[3] == "0A"]
        assert bound == [f"0100007F:{port:04X}"]
        for half_close in False, True, False:
            connection = socket.create_connection(("127.0.0.1", port))
            connection.sendall(b"$P002")
            if half_close:
                connection.shutdown(socket.SHUT_WR)
            with Host(connection.detach()) as auv:
                auv.expect(b"$P002", b"#R002T16000")


def test_the_example_ranges_a_measured_link():
    pytest.importorskip("serial")
    with bench({"links": "[{between: [auv, buoy], delay: 600 ms}]", "warmup": 100}):
        command = [sys.executable, EXAMPLES / "nm3_ping.py", "auv.tty", "2"]
        assert subprocess.check_output(command, timeout=PATIENCE_S) == b"900.0 m\n"
