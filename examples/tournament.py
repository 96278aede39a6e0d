"""Policies in Python and in C, each against jammers in both: python3 tournament.py FOLDER"""

import sys

import seajam
from duel import Follower, Restless

seajam.sweep(
    "reference",
    {
        "nodes.auv.policy": [Restless, "mab-aca", "dodge"],
        "jammers.intruder.strategy": [Follower, "adaptive"],
    },
    seeds=5,
    out=sys.argv[1] if len(sys.argv) > 1 else "tournament",
    settings={"slots": 2000},
)
