"""A sweep refuses a varied key that changes nothing, and no other."""

import csv
import itertools
from pathlib import Path

import pytest

BRIEF = {"slots": 60, "warmup": 0, "nodes.auv.mab_aca.training": 2}
AUV, BUOY, JAMMER = "nodes.auv", "nodes.buoy", "jammers.intruder"
DODGE, STATIC = {f"{AUV}.policy": "dodge"}, {f"{JAMMER}.strategy": "static"}
ASLEEP, SILENT = {f"{JAMMER}.active": "no"}, {f"{JAMMER}.strategy": "none"}


def scripted(*changes):
    steps = (f"{{slot: {10 * i}, set: {{{change}}}}}" for i, change in enumerate(changes, 1))
    return f"[{', '.join(steps)}]"


def sweep(seajam, settings, axes, status):
    options = [f"--set={key}={value}" for key, value in (BRIEF | settings).items()]
    options += [f"--vary={key}={','.join(map(str, values))}" for key, values in axes.items()]
    return seajam("sweep", "reference", *options, "--seeds=1", "--out=s", status=status)


def changes_a_row(table, axes):
    """Whether two rows differ in their results, and of the varied keys only in the first."""
    first, *others = axes
    return any(
        all(a[key] == b[key] for key in others) and a | {first: ""} != b | {first: ""}
        for a, b in itertools.combinations(table, 2)
    )


# The first of the varied keys is the one in question.
IDLE = [
    (DODGE, {f"{AUV}.load": [0.2, 0.8]}, "`load` is only for `aloha`, not for `dodge`"),
    ({}, {f"{AUV}.channel": [1, 2], f"{AUV}.policy": ["dodge", "random"]}, "not for `random`"),
    (DODGE, {f"{AUV}.mab_aca.reward": ["ack", "hmm"]}, "`mab_aca` is only for `mab-aca`"),
    (STATIC, {f"{JAMMER}.dwell": [1, 5]}, "`dwell` is only for `pattern`, not for `static`"),
    (STATIC, {f"{JAMMER}.channels": [[1], [2, 3]]}, "`channels` is only for `pattern`"),
    (STATIC, {f"{JAMMER}.replay": ["no", "yes"]}, "`replay` is only for `ack-forger`"),
    ({}, {f"{JAMMER}.channel": [1, 2]}, "`mimic`, not for `adaptive`"),
    (SILENT, {f"{JAMMER}.width": [1, 2]}, "`intruder` has the strategy `none`"),
    ({}, {f"{AUV}.speed": [1, 2]}, "needs `waypoints`"),
    ({f"{AUV}.speed": 0}, {f"{AUV}.waypoints": [[], [[9, 9, 9]]]}, "a `speed` above 0"),
    ({"sensing.model": "perfect"}, {"sensing.miss": [0.1, 0.5]}, "only for the `fixed` model"),
    ({"sensing.model": "energy"}, {"sensing.miss": [0.1, 0.5]}, "only for the `fixed` model"),
    ({"sensing.model": "perfect"}, {"sensing.false_alarm": [0.1, 0.5]}, "no false alarms"),
    ({"nodes.*.sensing.miss": 0.3}, {"sensing.miss": [0.1, 0.5]}, "only a default"),
    ({}, {f"{BUOY}.policy": ["dodge", "random"]}, "no `send_to`"),
    ({}, {f"{BUOY}.payload": [8, 80]}, "no `send_to`"),
    (ASLEEP, {f"{JAMMER}.level": [100, 200]}, "`intruder` is never active"),
    (ASLEEP, {f"{JAMMER}.count": [1, 3]}, "`intruder` is never active"),
    (ASLEEP, {f"{JAMMER}.strategy": ["sweep", "static"]}, "`intruder` is never active"),
    (
        ASLEEP | {"links": "[{between: [buoy, intruder], loss: 9}]"},
        {"links.0.loss": [10, 90]},
        "`intruder` is never active",
    ),
    (
        {"script": scripted(f"{JAMMER}.strategy: pattern, {JAMMER}.dwell: 3")},
        {f"{JAMMER}.dwell": [1, 5]},
        "not for `adaptive`",
    ),
    ({}, {"title": ["a", "b"]}, "only a label"),
    ({}, {"deadline": [5, 50]}, "never late or lost"),
    ({}, {"on_loss": ["fail", "continue"]}, "never late or lost"),
    ({}, {f"{BUOY}.at.0": ["1 km", "1000 m"]}, "all come to the same"),
    ({}, {"band.to": ["20 kHz", 20000]}, "all come to the same"),
    ({}, {f"{AUV}.policy": ["dodge", "Dodge"]}, "all come to the same"),
    ({}, {f"{AUV}.bit_rate": ["null", 2000]}, "all come to the same"),
    ({}, {"sensing.miss": [0.3, [0.3, 0.3]]}, "all come to the same"),
    ({"band.channels": 2}, {"sensing.miss.5": [0.1, 0.9]}, "all come to the same"),
    ({}, {f"{AUV}.level": [99, 170], "nodes.*.level": [98, 169]}, "--vary nodes.*.level overrides"),
    ({}, {"sea": ["{wind: 1}", "{wind: 9}"], "sea.wind": [2, 8]}, "--vary sea.wind overrides"),
]


@pytest.mark.parametrize(("settings", "axes", "reason"), IDLE, ids=str)
def test_a_key_that_changes_nothing_is_refused(seajam, summary, settings, axes, reason):
    message = sweep(seajam, settings, axes, status=2).stderr
    assert f"--vary {next(iter(axes))} changes nothing in any setting" in message
    assert reason in message
    assert not Path("s").exists()

    table = []
    for values in itertools.product(*axes.values()):
        setting = dict(zip(axes, values, strict=True))
        run = summary("reference", BRIEF | settings | setting)
        table.append(setting | {"results": [run["nodes"], run["jammers"], run["primaries"]]})
    assert not changes_a_row(table, axes)


USEFUL = [
    ({}, {f"{AUV}.load": [0.2, 0.8], f"{AUV}.policy": ["dodge", "aloha"]}),
    ({}, {f"{AUV}.policy": ["aloha", "dodge"], f"{AUV}.load": [0.2, 0.8]}),
    ({}, {"nodes.*.policy": ["dodge", "random"]}),
    ({}, {"nodes.*.level": [90, 170], f"{AUV}.level": [160, 170]}),
    ({}, {f"{BUOY}.policy": ["dodge", "aloha"]}),
    ({f"{BUOY}.policy": "aloha"}, {f"{BUOY}.channel": [0, 5]}),
    ({}, {f"{BUOY}.at.0": ["1 km", "1000 m", "2 km"]}),
    ({}, {f"{JAMMER}.active": ["no", "yes"]}),
    ({}, {f"{JAMMER}.count": [0, 1]}),
    ({}, {"primaries.licensee.channel": [0, "each"]}),
    ({f"{AUV}.waypoints": [[9, 9, 9]]}, {f"{AUV}.speed": [0, 1]}),
    ({"sensing.model": "perfect", f"{AUV}.sensing.model": "fixed"}, {"sensing.miss": [0, 1]}),
    ({"script": scripted(f"{JAMMER}.strategy: pattern")}, {f"{JAMMER}.dwell": [1, 5]}),
    ({"script": scripted(f"{AUV}.waypoints: [[9, 9, 9]]")}, {f"{AUV}.speed": [1, 2]}),
    (ASLEEP | {"script": scripted(f"{JAMMER}.active: yes")}, {f"{JAMMER}.level": [99, 170]}),
    (SILENT | {"script": scripted(f"{JAMMER}.strategy: static")}, {f"{JAMMER}.channel": [1, 2]}),
    (
        ASLEEP
        | {f"{JAMMER}.waypoints": [[300, -900, 50]]}
        | {"script": scripted(f"{JAMMER}.speed: 0", f"{JAMMER}.active: yes")},
        {f"{JAMMER}.speed": [1, 20]},
    ),
    (
        {f"{AUV}.waypoints": [[90, 9, 9]]},
        {"script": [scripted(f"{AUV}.at: [0, 0, 50]"), scripted(f"{AUV}.level: 170")]},
    ),
    (
        {"nodes.crowd": "{at: [90, 0, 50], count: 3, send_to: buoy, policy: random}"}
        | {"timing": "{slot: 9, guard: 3}"},
        {
            "script": [
                scripted("nodes.crowd.2.at: [9, 0, 50]"),
                scripted("nodes.crowd.2.at: [990, 0, 50]"),
            ]
        },
    ),
    ({"script": scripted("sea.spreading: 4")}, {"script.0.slot": [5, 50]}),
    ({"script": scripted(f"{AUV}.level: 9")}, {"script.0.slot": [5, 50]}),
    ({"links": "[{between: [auv, buoy], loss: 9}]"}, {"links.0.loss": [10, 200]}),
    *(
        ({f"{JAMMER}.strategy": strategy}, {f"{JAMMER}.channel": [0, 5]})
        for strategy in ("static", "reactive", "deceptive", "ack-forger", "mimic")
    ),
]


@pytest.mark.parametrize(("settings", "axes"), USEFUL, ids=str)
def test_a_key_that_counts_in_some_setting_is_swept(seajam, settings, axes):
    sweep(seajam, settings, axes, status=0)
    with open("s/results.csv", newline="") as file:
        assert changes_a_row(list(csv.DictReader(file)), axes)
