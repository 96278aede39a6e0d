"""Ports that are mistyped, and host names. Every name is in a private hosts file, or nowhere."""

import socket
import sys
from pathlib import Path

import pytest
from conftest import ROOT
from harness import after_mounting, finish, read_until

pytest_plugins = ["harness"]

BAD_PORTS = ["70000", "65536", "55x5", "-1", "+5555", " 5555", "", "4294972851"]


@pytest.mark.parametrize("port", BAD_PORTS)
def test_bad_port_is_not_listened_on(stage, port):
    stage.prepare(join_deadline=1)
    for words in [
        ["seajam", "run", "--no-out"],
        ["seajam", "compose", "--out=sea"],
        ["seajam-channel", "--key=keys/_channel.key"],
    ]:
        process = stage.start(*words, "sea.yaml", f"--bind=tcp://127.0.0.1:{port}")
        assert "a port from 1 to 65535" in finish(process, 2)


@pytest.fixture(params=["C", "Python"])
def jammer(request, stage, monkeypatch):
    """Starts a jammer of either kind, which knows only the names in ./hosts."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    python = [sys.executable, ROOT / "examples/sweep_jammer.py"]
    program = python if request.param == "Python" else ["seajam-jammer"]
    Path("hosts").write_text("::1 six both\n127.0.0.1 both\n")
    Path("nsswitch.conf").write_text("hosts: files\n")
    mounts = "mount --bind hosts /etc/hosts && mount --bind nsswitch.conf /etc/nsswitch.conf"
    private = after_mounting(mounts)
    stage.prepare(slots=20, join_deadline=20)
    return lambda endpoint, *options: stage.start(
        *private, *program, "--key=keys/intruder.key", f"--connect={endpoint}", *options
    )


def test_bad_endpoint_is_not_connected_to(jammer):
    endpoints = [f"tcp://127.0.0.1:{port}" for port in [*BAD_PORTS, "0", "*"]]
    for endpoint in [*endpoints, "127.0.0.1:5555", "tcp://:5555", "tcp://::1:5555", "tcp://six"]:
        assert "write tcp://HOST:PORT" in finish(jammer(endpoint, "--wait=1"), 2)


def test_misspelt_host_is_named_at_once_and_at_the_end(jammer):
    first, last = finish(jammer("tcp://sixx:5555", "--wait=1.5"), 3).splitlines()
    assert "cannot find sixx" in first and "cannot find sixx" in last


def test_host_may_appear_during_the_wait(stage, jammer):
    others = [stage.channel(), *stage.actors("auv", "buoy")]
    process = jammer(f"tcp://later:{stage.port}")
    read_until(process, "cannot find later")
    with open("hosts", "a") as hosts:
        hosts.write("127.0.0.1 later\n")
    for each in [process, *others]:
        finish(each, 0)


@pytest.mark.parametrize(("name", "address"), [("six", "[::1]"), ("both", "127.0.0.1")])
def test_host_is_reached_by_ipv4_or_else_by_ipv6(stage, jammer, name, address):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("there is no IPv6 loopback")
    stage.endpoint = f"tcp://{address}:*"
    others = [stage.channel(), *stage.actors("auv", "buoy")]
    for process in [jammer(f"tcp://{name}:{stage.port}", "--wait=20"), *others]:
        finish(process, 0)
