"""seajam beside ns-3 and beside a bare ZeroMQ barrier, measured in one run.

Run it on an idle machine. seajam's times are of whole commands, loading and start-up included,
and ns-3's of its event loop alone. Each is the best of three, unless a line says otherwise.
"""

import json
import os
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

BASELINES = Path(__file__).resolve().parents[1] / "baselines"
FRAME_BYTES = 32 + 29  # the payload, and seajam's header and tag: the same airtime on both sides
ONE_CORE = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]


def crowd(nodes):
    """Writes the crowd as a scenario; returns its file, and the same nodes as ns-3's input."""
    draw = random.Random(nodes)
    places = [(draw.uniform(0, 3000), draw.uniform(0, 3000), 50, i % 8) for i in range(nodes)]
    common = {"policy": "aloha", "send_to": "all", "load": 0.5, "payload": 32, "bit_rate": 1000}
    actors = {f"n{i}": {"at": p[:3], "channel": p[3], **common} for i, p in enumerate(places)}
    path = Path(f"crowd-{nodes}.yaml")
    path.write_text(json.dumps({"timing": {"slot": "10 s"}, "nodes": actors}))
    return path, "".join(" ".join(map(str, place)) + "\n" for place in places)


def best(measure, repeats=3):
    return min((measure() for _ in range(repeats)), key=lambda result: result[0])


def timed(*command):
    start = time.perf_counter()
    output = subprocess.check_output(list(map(str, command)), text=True)
    return time.perf_counter() - start, output


def seajam(scenario, slots, *options, repeats=3):
    pin = ONE_CORE if "--inline" in options else []
    command = [*pin, "seajam", "run", scenario, f"--set=slots={slots}", "--json", "--no-out"]
    seconds, output = best(lambda: timed(*command, *options), repeats)
    return seconds, json.loads(output)


def ns3(medium, places, slots):
    def run():
        command = [*ONE_CORE, "./ns3_crowd", medium, str(slots), str(FRAME_BYTES)]
        return [float(x) for x in subprocess.check_output(command, input=places, text=True).split()]

    seconds, sent, decoded = best(run)
    return places.count("\n") * slots / seconds, sent / slots, decoded / slots


def against_ns3():
    print("Inline on one core, node-slots/s (frames sent, decoded a slot)")
    rates = {}
    for nodes, slots in (12, 200_000), (100, 5000), (500, 400):
        scenario, places = crowd(nodes)
        seconds, summary = seajam(scenario, slots, "--inline")
        rate = nodes * slots / seconds
        rates[nodes], sent, decoded = ns3("isolated", places, slots // 4)
        print(
            f"  crowd of {nodes:3}: seajam {rate:10,.0f} ({summary['transmissions'] / slots:.1f},"
            f" {summary['receptions'] / slots:.1f}); ns-3 isolated {rates[nodes]:9,.0f}"
            f" ({sent:.1f}, {decoded:.1f}); {rate / rates[nodes]:.1f}x"
        )
    for slots in 10_000, 1_000_000:
        rate = 11 * slots / seajam("reference", slots, "--inline")[0]
        print(f"  reference, {slots:,} slots: {rate:,.0f}; {rate / rates[12]:.1f}x ns-3 at 12")


def exchange_costs(scenario, slots, peers, woken):
    """One exchange's seconds, less a one-slot run's, and those of the barrier straight after."""
    (short_s, short), (long_s, long) = (seajam(scenario, n, repeats=1) for n in (1, slots))
    exchanges = long["exchanges"] - short["exchanges"]
    barrier_s = float(timed("baseline-barrier", peers, woken, exchanges // woken)[1])
    return (long_s - short_s) / exchanges, barrier_s / exchanges, long["exchanges"] / slots, long_s


def against_barrier():
    print("As processes, beside a bare barrier that wakes as many at a time (medians of five)")
    for peers, woken, slots in (12, 6, 10_000), (100, 50, 1000), (11, 1, 10_000):
        scenario, places = crowd(peers) if woken > 1 else ("reference", None)
        trials = [exchange_costs(scenario, slots, peers, woken) for _ in range(5)]
        ours, bare, a_slot, run_s = map(median, zip(*trials, strict=True))
        ratios = sorted(trial[0] / trial[1] for trial in trials)
        print(f"  {scenario}: {a_slot:.2f} exchanges a slot, {ours * 1e6:.1f} us each;", end=" ")
        print(f"barrier {bare * 1e6:.1f} us; {ratios[2]:.2f}x ({ratios[0]:.2f}-{ratios[4]:.2f})")
        if peers == 100:
            rate, shared = peers * slots / run_s, ns3("shared", places, 100)[0]
            print(f"    {rate:,.0f} node-slots/s; ns-3 shared {shared:,.0f}; {rate / shared:.1f}x")


def sweep_scaling():
    def run(jobs):
        shutil.rmtree("sweep", ignore_errors=True)
        return timed("seajam", "sweep", "reference", "--seeds=200", "--out=sweep", f"--jobs={jobs}")

    one, two = best(lambda: run(1))[0], best(lambda: run(2))[0]
    print(f"A sweep of 200 runs: {one:.2f} s on one core, {two:.2f} s on two; {one / two:.2f}x")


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
    print(f"2,000 actors inline: 20 slots in {seajam(crowd(2000)[0], 20, '--inline')[0]:.1f} s")


def long_runs():
    def run(slots):
        shutil.rmtree("long", ignore_errors=True)
        command = ["seajam", "run", "reference", "--inline", "--json", f"--set=slots={slots}"]
        # GNU time, because a child of Python starts with Python's peak memory as its own.
        seconds, output = timed("/usr/bin/time", "-o", "peak", "-f", "%M", *command, "--out=long")
        return seconds, int(Path("peak").read_text()) / 1024, json.loads(output)["nodes"]["auv"]

    print("With the trace and the report")
    for slots in 100_000, 1_000_000, 10_000_000:
        seconds, megabytes, auv = best(lambda slots=slots: run(slots), 1 if slots > 1e6 else 3)
        print(f"  {slots:10,} slots: {seconds:.2f} s, {megabytes:.1f} MB,", end=" ")
        print(f"throughput {auv['throughput']:.3f}, regret {auv['regret']:,.0f}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        libraries = [f"-lns3-{module}" for module in ("uan", "mobility", "network", "core")]
        source = BASELINES / "ns3_crowd.cc"
        subprocess.check_call(["c++", "-std=c++17", "-O2", source, "-o", "ns3_crowd", *libraries])
        for part in against_ns3, against_barrier, sweep_scaling, many_actors, long_runs:
            part()


if __name__ == "__main__":
    main()
