"""Software that knows nothing of seajam, through a jammed link."""

import importlib.util
import json
import os
import random
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import saved_summary
from rig import free_udp_ports


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"{', '.join(missing)}: not installed")


def jammed_link(seajam, ports, programs):
    """The second jammer is at random, so that the nodes cannot learn to avoid it."""
    way_in, way_out, way_back = ports
    settings = {
        "nodes.auv.udp_in": way_in,
        "nodes.buoy.udp_out": way_out,
        "nodes.buoy.udp_in": way_back,
        "jammers.wide": "{at: [150, 50, 50], strategy: random, width: 4, level: 180 dB}",
        "programs": json.dumps(programs),
    }
    flags = [f"--set={path}={value}" for path, value in settings.items()]
    seajam("test", "udp-link", "--realtime=300", "-oout", *flags)
    assert saved_summary()["jammers"]["wide"]["frames_destroyed"] > 0


@needs("coap-server-notls", "coap-client-notls")
def test_two_coap_clients_at_once(seajam):
    ports = free_udp_ports(3)
    server = ["coap-server-notls", "-A", "127.0.0.1", "-p", str(ports[1]), "-d", "2"]
    programs = {"server": {"command": server, "background": True}}
    for name in ["one", "two"]:
        Path(name).write_text(name * 1000)
        client = "coap-client-notls -a 127.0.0.1 -B 60"
        url = f"coap://{{auv}}/{name}"
        script = f"{client} -m put -b 256 -f {name} {url} && {client} -o {name}.back {url}"
        programs[name] = {"command": ["sh", "-c", script]}
    jammed_link(seajam, ports, programs)
    for name in ["one", "two"]:
        assert Path(f"{name}.back").read_text() == name * 1000


@needs("tftp")
@pytest.mark.skipif(not importlib.util.find_spec("tftpy"), reason="tftpy is not installed")
def test_tftp_whose_server_replies_from_a_new_port(seajam):
    ports = free_udp_ports(3)
    Path("served").mkdir()
    Path("served/log").write_bytes(content := random.Random(1).randbytes(6000))
    server = f"import tftpy; tftpy.TftpServer('served').listen('127.0.0.1', {ports[1]})"
    client = ["tftp", "-m", "binary", "127.0.0.1", str(ports[0]), "-c", "get", "log"]
    programs = {
        "server": {"command": [sys.executable, "-c", server], "background": True},
        "client": {"command": client},
    }
    jammed_link(seajam, ports, programs)
    assert Path("log").read_bytes() == content


@pytest.fixture
def namespaces():
    """One for the run, and one for each end."""
    names = [f"seajam-{secrets.token_hex(4)}" for _ in range(3)]
    made = [subprocess.run(["ip", "netns", "add", name]).returncode == 0 for name in names]
    try:
        if not all(made) or not os.access("/dev/net/tun", os.W_OK):
            pytest.skip("this user may not make network namespaces and devices")
        subprocess.run(["ip", "-n", names[0], "link", "set", "lo", "up"], check=True)
        yield names
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name])


@needs("ip", "ping")
def test_ping_over_tun(namespaces):
    middle, *ends = namespaces
    script = ["set -e"]
    for number, end in enumerate(ends, 1):
        script += [
            f"ip link set sea{number} netns {end}",
            f"ip -n {end} address add 10.77.0.{number}/24 dev sea{number}",
            f"ip -n {end} link set sea{number} up",
        ]
    script += [f"ip netns exec {ends[0]} ping -n -c 1 -s 1400 -W 60 10.77.0.2"] * 3
    nodes = {
        "auv": {"at": [0, 0, 50], "send_to": "buoy", "tun": "sea1"},
        "buoy": {"at": [300, 0, 50], "send_to": "auv", "tun": "sea2"},
    }
    words = ["seajam", "test", "udp-link", f"--set=nodes={json.dumps(nodes)}", "--realtime=300"]
    words += ["--set=jammers.intruder.strategy=random", "-oout", "--", "sh", "-c"]
    subprocess.run(["ip", "netns", "exec", middle, *words, "\n".join(script)], check=True)
    summary = saved_summary()
    assert summary["jammers"]["intruder"]["frames_destroyed"] > 0
    assert summary["nodes"]["auv"]["datagrams"]["queued"] == 3  # and nothing unasked
