"""Steps a second of the environments, beside CartPole's, and slots a second of classes.

All are by CPU time, in turns, with resets included and the actions drawn beforehand.
"""

import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "python"))

import gymnasium  # noqa: E402
import numpy as np  # noqa: E402
import seajam  # noqa: E402
from seajam.pettingzoo import parallel_env  # noqa: E402

STEPS, ROUNDS = 30_000, 7


def gym_steps(name):
    env = gymnasium.make(name)
    actions = list(np.random.default_rng(1).integers(env.action_space.n, size=STEPS))

    def play():
        env.reset(seed=1)
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return play


def parallel_steps():
    env = parallel_env("reference", ["auv", "intruder"])
    draws = np.random.default_rng(1).integers(8, size=(STEPS, 2))
    actions = [dict(zip(env.possible_agents, pair, strict=True)) for pair in draws]

    def play():
        env.reset(seed=1)
        for action in actions:
            env.step(action)
            if not env.agents:
                env.reset()

    return play


class Random(seajam.Policy):
    def choose(self, slot):
        return self.random.randrange(8)


LOADS = {
    "CartPole-v1": gym_steps("CartPole-v1"),
    "Access-v0": gym_steps("seajam.gym:seajam/Access-v0"),
    "Jammer-v0": gym_steps("seajam.gym:seajam/Jammer-v0"),
    "parallel_env, a node and a jammer": parallel_steps(),
    "seajam.run, a Python policy": lambda: seajam.run(
        "reference", {"auv": Random}, {"slots": STEPS}
    ),
    "seajam.run, `random` in C": lambda: seajam.run(
        "reference", settings={"slots": STEPS, "nodes.auv.policy": "random"}
    ),
}


def rate(play):
    start = time.process_time()
    play()
    return STEPS / (time.process_time() - start)


rounds = [{name: rate(play) for name, play in LOADS.items()} for _ in range(ROUNDS)]
print("| Load | Steps a second | Over CartPole's (range) |\n|---|---|---|")
for name in LOADS:
    ratios = [rates[name] / rates["CartPole-v1"] for rates in rounds]
    median = statistics.median(rates[name] for rates in rounds)
    spread = f"{statistics.median(ratios):.2f} ({min(ratios):.2f}–{max(ratios):.2f})"
    print(f"| {name} | {median:,.0f} | {spread} |")
