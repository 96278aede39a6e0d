"""What sound at sample level costs: eight live audio modems, and `seajam replay`.

Every modem sends noise over its whole band without a pause, so all 56 links are busy. The live runs
have one core for the emulator, the modems and their hosts together.
"""

import json
import math
import os
import random
import resource
import subprocess
import sys
import tempfile
import wave
from pathlib import Path
from typing import Any

RATE, LIVE_S, REPLAYED_S, LEAST_REPLAY_SPEED = 48000, 20, 120, 50
ONE_CORE = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
OCEAN = {"profile": [[0, 1525], [20, 1515], [100, 1489]]}
JAMMER = {"at": [0, 0, 50], "strategy": "static", "waveform": "noise", "continuous": True}


def scenario(sea: dict[str, Any], count: int, moving: bool, **keys: Any) -> str:
    """Modems round a circle of 1 km, at several depths. Moving ones make for its middle."""
    modems = {}
    for i in range(count):
        angle = 2 * math.pi * i / count
        at = [500 * math.cos(angle), 500 * math.sin(angle), 15 + 10 * i]
        route = {"waypoints": [[0, 0, 50]]} if moving else {}
        modems[f"m{i}"] = {"model": "audio", "at": at, "level": 160, **route}
    Path("sea.yaml").write_text(json.dumps({"sea": sea, "modems": modems, **keys}))
    return "sea.yaml"


def timed(*command: str) -> tuple[float, bytes]:
    """The CPU time of the command and all that it started, and its output."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, capture_output=True, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output


def live(moving: bool) -> bool:
    host = "cat m{0}.rx > /dev/null & exec cat /dev/urandom > m{0}.tx"
    hosts = {
        f"h{i}": {"command": ["sh", "-c", host.format(i)], "background": True} for i in range(8)
    }
    file = scenario(OCEAN, 8, moving, programs=hosts, slots=LIVE_S, timing={"slot": 1})
    cpu_s, output = timed(*ONE_CORE, "seajam", "run", file, "--json", "--no-out")
    summary = json.loads(output)
    counts = [modem["audio"] for modem in summary["modems"].values()]
    faults = sum(audio["gaps"] + audio["overruns"] for audio in counts)
    print(
        f"8 modems, {'moving' if moving else 'still'}: {cpu_s / LIVE_S:.0%} of one core; "
        f"each sent at least {min(audio['sent_s'] for audio in counts):.1f} s of {LIVE_S}; "
        f"{faults} gaps and overruns; at worst "
        f"{1000 * summary['realtime']['worst_lateness_s']:.0f} ms late"
    )
    return bool(summary["realtime"]["kept_up"]) and not faults


def replay(title: str, file: str) -> bool:
    Path("out.wav").unlink(missing_ok=True)
    speed = REPLAYED_S / timed("seajam", "replay", file, "m0", "m1", "in.wav", "out.wav")[0]
    print(f"replay, {title}: {speed:.0f} × real time (target {LEAST_REPLAY_SPEED})")
    return speed >= LEAST_REPLAY_SPEED


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        with wave.open("in.wav", "wb") as sound:
            sound.setparams((1, 2, RATE, 0, "NONE", ""))
            sound.writeframes(random.Random(1).randbytes(2 * RATE * REPLAYED_S))
        met = [
            replay("straight lines", scenario({}, 2, False)),
            replay("ocean", scenario(OCEAN, 2, False)),
            replay("ocean and a jammer", scenario(OCEAN, 2, False, jammers={"j": JAMMER})),
            replay("ocean, moving", scenario(OCEAN, 2, True)),
            live(moving=False),
            live(moving=True),
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
