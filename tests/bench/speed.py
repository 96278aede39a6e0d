"""seajam beside ns-3 and beside a bare ZeroMQ barrier, in turns. Run it on an idle machine.

seajam's times are of whole commands, loading and start-up included, and ns-3's of its event loop
alone. Each figure is the median of five, and each ratio has its range.
"""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

TESTS = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(TESTS / "support"))
from loads import FIELD_LEVEL_DB, ONE_CORE, crowd, field, seajam, timed  # noqa: E402

FRAME_BYTES = 32 + 29  # the payload, and seajam's header and tag: the same airtime on both sides
ROUNDS = 5


def ns3(places, *arguments):
    """Its seconds, and the frames sent and decoded."""
    lines = "".join(" ".join(map(str, place)) + "\n" for place in places)
    command = [*ONE_CORE, "./ns3_uan", *map(str, arguments)]
    return [float(x) for x in subprocess.check_output(command, input=lines, text=True).split()]


def in_turns(first, second):
    """The median of each, and the text for the ratio of the second to the first."""
    rounds = [(first(), second()) for _ in range(ROUNDS)]
    ratios = sorted(b / a for a, b in rounds)
    return *map(
        median, zip(*rounds, strict=True)
    ), f"{median(ratios):.2f}x ({ratios[0]:.2f}-{ratios[-1]:.2f})"


def race_crowd(nodes, slots):
    scenario, places = crowd(nodes)
    fewer = slots // 4
    ours_s, theirs_s, ratio = in_turns(
        lambda: seajam(scenario, slots, "--inline")[0] / slots,
        lambda: ns3(places, "isolated", fewer, FRAME_BYTES)[0] / fewer,
    )
    summary, (_, sent, decoded) = (
        seajam(scenario, fewer, "--inline")[1],
        ns3(places, "isolated", fewer, FRAME_BYTES),
    )
    print(
        f"  crowd of {nodes:3}: seajam {nodes / ours_s:9,.0f}"
        f" ({summary['transmissions'] / fewer:.1f}, {summary['receptions'] / fewer:.1f});"
        f" ns-3 {nodes / theirs_s:7,.0f} ({sent / fewer:.1f}, {decoded / fewer:.1f}); {ratio}"
    )


def race_field(nodes, slots):
    scenario, places = field(nodes)
    network = seajam(scenario, slots, "--inline", "--out=field")[1]["network"]
    with open("field/trace.csv") as trace:
        frames = [
            f"{row['start_s']} {row['sender'][1:]} {row['bytes']}\n"
            for row in csv.DictReader(trace)
        ]
    Path("frames").write_text("".join(frames))
    ours_s, theirs_s, ratio = in_turns(
        lambda: seajam(scenario, slots, "--inline")[0],
        lambda: ns3(places, "trace", "frames", FIELD_LEVEL_DB)[0],
    )
    sent = ns3(places, "trace", "frames", FIELD_LEVEL_DB)[1]
    print(
        f"  field of {nodes}, delivering {network['delivery_ratio']:.2f}:"
        f" seajam {len(frames):,} frames in {ours_s:.2f} s;"
        f" ns-3 {sent:,.0f} in {theirs_s:.2f} s; {ratio}"
    )


def against_ns3():
    print("Inline on one core, node-slots/s (frames sent, decoded a slot)")
    for nodes, slots in (12, 200_000), (100, 8000), (500, 400):
        race_crowd(nodes, slots)
    race_field(100, 5000)


def race_barrier(scenario, slots, peers, woken):
    def exchange_s():
        """Less the time of a run of one slot."""
        (short_s, short), (long_s, long) = (seajam(scenario, n) for n in (1, slots))
        return (long_s - short_s) / (long["exchanges"] - short["exchanges"])

    exchanges = seajam(scenario, slots, "--inline")[1]["exchanges"]
    bare_s, ours_s, ratio = in_turns(
        lambda: float(timed("baseline-barrier", peers, woken, exchanges // woken)[1]) / exchanges,
        exchange_s,
    )
    print(
        f"  {scenario}: {exchanges / slots:.2f} exchanges a slot, {ours_s * 1e6:.1f} us each;"
        f" barrier {bare_s * 1e6:.1f} us; {ratio}"
    )


def against_barrier():
    print("As processes, beside a bare barrier that wakes as many at a time")
    race_barrier(crowd(12)[0], 10_000, 12, 6)
    race_barrier(crowd(100)[0], 1000, 100, 50)
    race_barrier("reference", 10_000, 11, 1)


def sweep_scaling():
    def run(jobs):
        shutil.rmtree("sweep", ignore_errors=True)
        return timed(
            "seajam", "sweep", "reference", "--seeds=100", "--out=sweep", f"--jobs={jobs}"
        )[0]

    two_s, one_s, ratio = in_turns(lambda: run(2), lambda: run(1))
    print(f"A sweep of 100 runs: {one_s:.2f} s on one core, {two_s:.2f} s on two; {ratio}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        libraries = [f"-lns3-{module}" for module in ("uan", "mobility", "network", "core")]
        source = TESTS / "baselines/ns3_uan.cc"
        subprocess.check_call(["c++", "-std=c++17", "-O2", source, "-o", "ns3_uan", *libraries])
        for part in against_ns3, against_barrier, sweep_scaling:
            part()
