"""How time and memory grow: with ten times the nodes, with many processes, and in long runs."""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from loads import ONE_CORE, crowd, field, pairs, seajam, with_peak  # noqa: E402

OCEAN = {"depth": "100 m"}
# Each has the smaller count of nodes, and the slots to time with that and with ten times as many.
LOADS = {
    "Pairs in 3 x 3 km": (lambda n: pairs(n, 3000), 200, 400, 8),
    "Pairs, one to the km²": (lambda n: pairs(n, 1000 * math.sqrt(n / 2)), 200, 400, 8),
    "Moving pairs in a ray-traced sea": (lambda n: pairs(n, 3000, True, sea=OCEAN), 20, 200, 8),
    "A multi-hop field": (lambda n: field(n)[0], 100, 2000, 400),
}


def costs(scenario, slots):
    """Seconds to load and run two slots; seconds for each slot after those; megabytes."""
    command = [*ONE_CORE, "seajam", "run", scenario, "--inline", "--no-out"]
    (start_s, _, _), (whole_s, megabytes, _) = (
        with_peak(*command, f"--set=slots={count}") for count in (2, 2 + slots)
    )
    return start_s, (whole_s - start_s) / slots, megabytes


def ten_times():
    print("Inline, medians of three: to start, each slot, and memory")
    for name, (make, nodes, *slots) in LOADS.items():
        sizes = [
            (make(count), length) for count, length in zip((nodes, 10 * nodes), slots, strict=True)
        ]
        rounds = [[costs(*size) for size in sizes] for _ in range(3)]
        small, large = (
            [*map(median, zip(*size, strict=True))] for size in zip(*rounds, strict=True)
        )
        print(f"  {name}: {large[1] / small[1]:.0f}x a slot")
        for count, (start_s, slot_s, megabytes) in (nodes, small), (10 * nodes, large):
            print(f"    {count:5}: {start_s:6.2f} s, {1000 * slot_s:7.2f} ms, {megabytes:4.0f} MB")


def private_megabytes(pid):
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("Private_")) / 1024


def many_actors():
    scenario, _ = crowd(500)
    start_s = seajam(scenario, 1)[0]
    command = ["seajam", "run", scenario, "--set=slots=1000000", "--no-out"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        time.sleep(start_s + 5)
        children = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
        children = [pid for pid in children if Path(f"/proc/{pid}/comm").read_text() != "janitor\n"]
        channel, *actors = map(private_megabytes, children)
        run.terminate()
    print(
        f"{len(actors)} actors as processes: up, one slot and down in {start_s:.1f} s; at most"
        f" {max(actors):.2f} MB private each, and {channel:.0f} MB for the emulator"
    )


def long_runs():
    print("`reference`, with the trace and the report")
    for slots in 100_000, 1_000_000, 10_000_000:
        shutil.rmtree("long", ignore_errors=True)
        seconds, megabytes, output = with_peak(
            "seajam", "run", "reference", "--inline", "--json", f"--set=slots={slots}", "--out=long"
        )
        auv = json.loads(output)["nodes"]["auv"]
        print(f"  {slots:10,} slots: {seconds:.2f} s, {megabytes:.1f} MB,", end=" ")
        print(f"throughput {auv['throughput']:.3f}, regret {auv['regret']:,.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for part in ten_times, many_actors, long_runs:
            part()
