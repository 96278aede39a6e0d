"""`mab-aca` and `dodge` on `reference`, with straight lines and in three seas, as Markdown."""

import json
import subprocess
from itertools import product
from math import sqrt
from statistics import mean, stdev

SEEDS = 10
STUDENT_95 = 2.262  # for that many
SLOTS = 5000
POLICIES = ("mab-aca", "dodge")
JAMMERS = ("none", "adaptive", "follower")
LAYOUTS = {
    "300 m at 170 dB": {},
    "3 km at 155 dB": {
        "nodes.buoy.at": [3000, 0, 50],
        "primaries.licensee.at": [3000, 1200, 50],
        "jammers.intruder.at": [3000, -1000, 50],
        **{f"{section}.*.level": 155 for section in ("nodes", "primaries", "jammers")},
    },
}
SEAS = {
    "straight": {},
    "mixed": {"depth": 100, "bottom": "sand"},
    "summer": {"profile": [[0, 1525], [15, 1525], [40, 1495], [100, 1490]], "bottom": "silt"},
    "deep": {"profile": [[0, 1490], [80, 1491.3], [200, 1484], [1000, 1490]], "bottom": "clay"},
}


def play(layout, sea, jammer, policy, seed):
    settings = {
        "slots": SLOTS,
        "sea": SEAS[sea],
        **LAYOUTS[layout],
        "jammers.intruder.strategy": jammer,
        "nodes.auv.policy": policy,
    }
    options = [f"--set={path}={json.dumps(value)}" for path, value in settings.items()]
    command = ["seajam", "run", "reference", f"--seed={seed}", "--inline", "--json", "--no-out"]
    return json.loads(subprocess.check_output([*command, *options]))


def interval(runs, metric):
    values = [run["nodes"]["auv"][metric] for run in runs]
    margin = STUDENT_95 * stdev(values) / sqrt(SEEDS)
    return f"{mean(values):.3f} ± {margin:.3f}"


def table(layout):
    print(f"\n### {layout}\n")
    print("| Sea | Slot, s | Jammer | `mab-aca` | `dodge` | `mab-aca`, jammed | `dodge`, jammed |")
    print("|---" * 7 + "|")
    for sea, jammer in product(SEAS, JAMMERS):
        seeds = range(1, SEEDS + 1)
        runs = [[play(layout, sea, jammer, policy, seed) for seed in seeds] for policy in POLICIES]
        cells = [interval(some, key) for key in ("throughput", "jam_probability") for some in runs]
        slot_s = runs[0][0]["setting"]["slot_s"]
        print(f"| {sea} | {slot_s:.2f} | `{jammer}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    for name in LAYOUTS:
        table(name)
