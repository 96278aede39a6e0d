"""`--pcap`, as Wireshark reads it."""

import csv
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT
from rig import EXAMPLES

pytestmark = pytest.mark.skipif(not shutil.which("tshark"), reason="tshark is not installed")

SHARED = ["slot", "kind", "sender", "receiver", "channel", "bytes", "fate", "culprit", "packet"]


def decode(*fields):
    script = f"-Xlua_script:{ROOT / 'packaging/seajam.lua'}"
    words = ["tshark", "-n", script, "-r", "out/capture.pcapng", "-Tfields", "-e_ws.lua.error"]
    lines = subprocess.check_output([*words, *(f"-e{name}" for name in fields)], text=True)
    rows = [line.split("\t") for line in lines.splitlines()]
    assert not any(row[0] for row in rows)
    return [row[1:] for row in rows]


def test_the_capture_agrees_with_the_trace(seajam):
    forger = "--set=jammers.forger={at: [100, 50, 50], strategy: ack-forger}"
    seajam("run", "demo", "--inline", "--pcap", "-oout", "--set=slots=300", forger)
    trace = list(csv.DictReader(Path("out/trace.csv").read_text().splitlines()))
    assert {"delivered", "jammer"} <= {row["fate"] for row in trace}
    assert {"data", "ack", "forged_ack"} <= {row["kind"] for row in trace}
    others = ["frame.interface_name", "frame.comment", "seajam.payload_id", "frame.time_epoch"]
    decoded = decode(*(f"seajam.{name}" for name in SHARED), *others)
    for row, (*fields, time) in zip(trace, decoded, strict=True):
        assert fields == [row[name] for name in [*SHARED, "receiver", "fate", "payload"]]
        assert float(time) == pytest.approx(float(row["start_s"]), abs=1e-6)


def test_modem_packets_are_decoded(seajam):
    ping = [sys.executable, EXAMPLES / "nm3_ping.py", "{auv}", 2]
    seajam("test", "nm3-bench", "--realtime=10", "--pcap", "-oout", "--", *ping)
    assert decode("seajam.packet", "seajam.source", "seajam.addressee", "seajam.fate") == [
        ["ping", "1", "2", "delivered"],
        ["ack", "2", "1", "delivered"],
    ]
