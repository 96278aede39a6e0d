"""The loads that the benchmarks of speed and scale share, and how they are timed."""

import json
import math
import os
import random
import subprocess
import time
from pathlib import Path

ONE_CORE = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
FIELD_LEVEL_DB = 138


def write(name, **scenario):
    path = Path(f"{name}.yaml")
    path.write_text(json.dumps(scenario))
    return path


def scatter(count, side_m):
    draw = random.Random(count)
    return [[draw.uniform(0, side_m), draw.uniform(0, side_m), 50] for _ in range(count)]


def crowd(count):
    """Its file, and each node's place and channel."""
    places = [[*at, i % 8] for i, at in enumerate(scatter(count, 3000))]
    common = {"policy": "aloha", "send_to": "all", "load": 0.5, "payload": 32, "bit_rate": 1000}
    nodes = {f"n{i}": {"at": p[:3], "channel": p[3], **common} for i, p in enumerate(places)}
    return write(f"crowd-{count}", timing={"slot": "10 s"}, nodes=nodes), places


def pairs(count, side_m, moving=False, **keys):
    """Each sender is 100 m from its receiver, and may be on its way past it."""
    nodes = {}
    for i, (x, y, depth) in enumerate(scatter(count // 2, side_m)):
        route = {"waypoints": [[x, y + 300, depth], [x, y, depth]] * 20} if moving else {}
        nodes[f"s{i}"] = {"at": [x, y, depth], "send_to": f"r{i}", **route}
        nodes[f"r{i}"] = {"at": [x + 100, y, depth]}
    return write(f"pairs-{count}", nodes=nodes, **keys)


def field(count):
    """The shipped `field`, with as many nodes to the km², and the same traffic at its sink."""
    side_m = 5000 * math.sqrt(count / 41)
    places = [[side_m / 2, side_m / 2, 50], *scatter(count - 1, side_m)]
    common = {"level": FIELD_LEVEL_DB, "policy": "hop", "bit_rate": 1000}
    sensor = {"send_to": "n0", "traffic": {"poisson": 45 * count}}
    nodes = {f"n{i}": {"at": at, **common, **(sensor if i else {})} for i, at in enumerate(places)}
    band = {"from": "6 kHz", "to": "8 kHz", "channels": 1}
    network = {"routing": "etx", "mac": "csma", "retries": 7}
    return write(f"field-{count}", band=band, network=network, nodes=nodes), [
        [*at, 0] for at in places
    ]


def timed(*command):
    start = time.perf_counter()
    output = subprocess.check_output(list(map(str, command)), text=True)
    return time.perf_counter() - start, output


def seajam(scenario, slots, *options):
    """The seconds that the whole command takes, and its summary."""
    pin = ONE_CORE if "--inline" in options else []
    keep = [] if any(option.startswith("--out") for option in options) else ["--no-out"]
    seconds, output = timed(
        *pin, "seajam", "run", scenario, f"--set=slots={slots}", "--json", *keep, *options
    )
    return seconds, json.loads(output)


def with_peak(*command):
    """Seconds, megabytes and output. A child of Python would inherit its peak memory."""
    seconds, output = timed("/usr/bin/time", "-o", "peak", "-f", "%M", *command)
    return seconds, int(Path("peak").read_text()) / 1024, output
