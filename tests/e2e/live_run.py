"""Starts real-time runs, for the tests of `seajam set` and of the live page."""

import csv
import json
import signal
import socket
from pathlib import Path

import yaml
from harness import PATIENCE_S, finish, saved_summary, wait_until

QUIET = """
slots: endless
deadline: 600 s
timing: {slot: 3 s, guard: 0.8 s}
nodes:
  auv: {at: [0, 0, 50], send_to: buoy, policy: aloha, load: 1, channel: 2}
  buoy: {at: [300, 0, 50]}
jammers:
  intruder: {at: [300, -100, 50], strategy: static, channel: 2, active: false}
"""


def rows(name, folder="out"):
    text = Path(folder, name).read_text()
    return list(csv.DictReader(text[: text.rfind("\n")].splitlines()))


def saved_scenario(folder="out"):
    return yaml.safe_load(Path(folder, "scenario.yaml").read_text())


class LiveRun:
    """`seajam run`, with its results in ./out. `scenario` is a shipped name, or YAML."""

    def __init__(self, stage, scenario, *options):
        if ":" in scenario:
            Path("sea.yaml").write_text(scenario)
            scenario = "sea.yaml"
        # An endless run prints each frame, which would fill a pipe.
        command = ["sh", "-c", 'exec "$@" 2>errors', "sh", "seajam", "run", scenario, "--out=out"]
        self.process = stage.start(*command, *options)
        wait_until(lambda: Path("out/summary.json").exists() or self.process.poll() is not None)
        assert self.process.poll() is None, Path("errors").read_text()

    @property
    def url(self):
        return Path("errors").read_text().split("The live page is at ")[1].split()[0]

    def await_slot(self, slot):
        wait_until(lambda: any(int(row["slot"]) >= slot for row in rows("trace.csv")[-1:]))

    def interrupt(self, status=0):
        self.process.send_signal(signal.SIGINT)
        finish(self.process, status)
        return saved_summary()


def start_viewer(stage, *options):
    """Gives `seajam view` and its URL."""
    viewer = stage.start("seajam", "view", *options)
    return viewer, viewer.stdout.readline().split()[-1]


def call(request, folder="out"):
    """A bare connection to the control socket, which has sent the request."""
    line = socket.socket(socket.AF_UNIX)
    line.settimeout(PATIENCE_S)
    line.connect(f"{folder}/_control.sock")
    line.sendall(request if isinstance(request, bytes) else json.dumps(request).encode() + b"\n")
    return line


def control_secret(folder="out"):
    return json.loads(Path(folder, "_control.key").read_text())["secret"]
