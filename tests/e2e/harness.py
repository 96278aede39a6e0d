"""Runs the programs one by one, and plays actors and networks that misbehave.

Tests import it before pytest loads it as a plugin, so: PYTEST_DONT_REWRITE
"""

import contextlib
import json
import math
import select
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest
import zmq
from seajam import wire

PATIENCE_S = 60  # far more than anything takes, even on a loaded machine
PROGRAMS = {"auv": "seajam-node", "buoy": "seajam-node", "intruder": "seajam-jammer"}
ACTORS = {
    "nodes": {
        "auv": {"at": [0, 0, 50], "send_to": "buoy", "policy": "random"},
        "buoy": {"at": [300, 0, 50]},
    },
    "jammers": {"intruder": {"at": [300, -100, 50], "strategy": "random"}},
}


def write_scenario(external=(), **keys):
    """A link and a jammer, in sea.yaml."""
    scenario = json.loads(json.dumps({"slots": 200, **ACTORS, **keys}))
    for name in external:
        scenario["nodes" if name in scenario["nodes"] else "jammers"][name]["external"] = True
    Path("sea.yaml").write_text(json.dumps(scenario))
    return "sea.yaml"


def wait_until(condition):
    give_up = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.02)
    return result


def trace_rows(folder="out"):
    trace = Path(folder, "trace.csv")
    return trace.read_text().count("\n") - 1 if trace.exists() else 0


def wait_for_frames(folder="out"):
    """Returns once the run has got further than it is now."""
    rows = max(trace_rows(folder), 0)
    wait_until(lambda: trace_rows(folder) > rows + 3)


def saved_summary(folder="out"):
    return json.loads(Path(folder, "summary.json").read_text())


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def after_mounting(mounts):
    """The start of a command that alone sees what the shell commands `mounts` put in place."""
    words = ["unshare", "--map-root-user", "--mount", "sh", "-c", f'{mounts} && exec "$@"', "sh"]
    if subprocess.run([*words, "true"], capture_output=True).returncode:
        pytest.skip("this user may not mount in a namespace of its own")
    return words


def finish(process, status):
    """Waits for a process, checks its status, and returns its standard error."""
    errors = process.communicate(timeout=PATIENCE_S)[1]
    assert process.returncode == status, errors
    return errors


def read_until(process, start):
    """The next line of standard error that holds `start`."""
    for line in process.stderr:
        if start in line:
            return line
    pytest.fail(f"it ended without saying {start!r}")


class Stage:
    """Starts programs, and ends whichever of them outlive the test."""

    def __init__(self, cleanup: contextlib.ExitStack):
        self.cleanup = cleanup
        self.endpoint = "tcp://127.0.0.1:*"

    def start(self, *words, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = self.cleanup.enter_context(subprocess.Popen(words, **pipes, **options))
        self.cleanup.callback(process.kill)
        return process

    def prepare(self, **keys):
        subprocess.run(["seajam", "keys", write_scenario(**keys), "--out=keys"], check=True)

    def channel(self, *options, **how):
        files = ["sea.yaml", "--key=keys/_channel.key", "--out=out"]
        process = self.start("seajam-channel", *files, f"--bind={self.endpoint}", *options, **how)
        self.endpoint = process.stdout.readline().split()[-1]
        return process

    def actor(self, name, *options):
        """Later options override the usual ones."""
        usual = [f"--connect={self.endpoint}", f"--key=keys/{name}.key"]
        return self.start(PROGRAMS[name], *usual, *options)

    def actors(self, *names):
        return [self.actor(name) for name in names or PROGRAMS]

    def dial(self, name, endpoint=None):
        """A bare socket with the actor's key."""
        key = json.loads(Path(f"keys/{name}.key").read_text())
        dealer = self.cleanup.enter_context(zmq.Context.instance().socket(zmq.DEALER))
        dealer.curve_serverkey = key["channel_key"].encode()
        dealer.curve_publickey = key["public_key"].encode()
        dealer.curve_secretkey = key["secret_key"].encode()
        dealer.linger, dealer.sndhwm, dealer.rcvtimeo = 0, 0, PATIENCE_S * 1000
        dealer.connect(endpoint or self.endpoint)
        return dealer

    @property
    def port(self):
        return int(self.endpoint.rsplit(":", 1)[1])

    def cable(self, allowance=math.inf):
        return self.cleanup.enter_context(Cable(self.port, allowance))


class Puppet:
    """An actor that sends whatever the test likes."""

    def __init__(self, stage, name, role):
        self.socket = stage.dial(name)
        self.send(hello=wire.Hello(protocol=1, name=name, role=role))

    def send(self, **body):
        self.socket.send(wire.ToChannel(session=7, **body).SerializeToString())

    def expect(self, kind):
        while True:
            message = wire.ToActor.FromString(self.socket.recv())
            if message.WhichOneof("body") == kind:
                return getattr(message, kind)
            assert not message.HasField("stop"), message.stop.refusal


class Cable:
    """Relays a loopback port. A connection falls silent after `allowance` bytes."""

    def __init__(self, port, allowance):
        self.port, self.allowance = port, allowance
        self.server = socket.create_server(("127.0.0.1", 0))
        self.endpoint = f"tcp://127.0.0.1:{self.server.getsockname()[1]}"
        self.state = "whole"  # or "silent", which swallows all; or "broken", which hangs up
        self.ended = 0  # connections that it no longer relays
        self.threads = [threading.Thread(target=self.accept)]

    def __enter__(self):
        self.threads[0].start()
        return self

    def __exit__(self, *_):
        self.state = "broken"
        self.server.shutdown(socket.SHUT_RDWR)
        for thread in self.threads:
            thread.join()
        self.server.close()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                self.threads.append(threading.Thread(target=self.serve, args=self.server.accept()))
                self.threads[-1].start()

    def serve(self, near, _):
        with near, socket.socket() as far:
            try:
                far.connect(("127.0.0.1", self.port))
                self.relay(near, far)
            except (OSError, EOFError):
                return
            finally:
                self.ended += 1
            while self.state != "broken":  # one that has lost bytes never recovers
                time.sleep(0.05)

    def relay(self, near, far):
        carried = 0
        while self.state == "whole" and carried < self.allowance:
            for source in select.select([near, far], [], [], 0.01)[0]:
                if not (data := source.recv(1 << 16)):
                    raise EOFError
                if self.state == "whole":
                    (far if source is near else near).sendall(data)
                carried += len(data)


@pytest.fixture
def stage():
    with contextlib.ExitStack() as cleanup:
        yield Stage(cleanup)
