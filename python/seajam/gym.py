"""A Gymnasium environment, in virtual time. Importing this registers it as `seajam/Access-v0`."""

import weakref
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from seajam.connection import SeajamError
from seajam.launcher import Run, Scenario, Settings
from seajam.policy import Outcome, Policy

Observation = NDArray[np.float32]

_DRAWN_SEED_LIMIT = 2**53


class _Puppet(Policy):
    """Leaves each choice open, for `step` to add to the plan before it is sent."""

    open_slot: int | None = None
    outcome: Outcome | None = None

    def choose(self, slot: int) -> None:
        self.open_slot = slot

    def learn(self, channel: int, outcome: Outcome) -> None:
        self.outcome = outcome


class AccessEnv(gymnasium.Env[Observation, int | np.integer[Any]]):
    """The agent is the policy of one node, and an episode is one run of the scenario.

    An action is the channel for a slot, and the reward is 1 for an Ack. `observation[age, channel,
    outcome]` is 1 if that was the choice, and its `Outcome`, `age` slots before the latest. The
    last step is truncated, and has the run's summary in `info["summary"]`.
    """

    def __init__(
        self,
        scenario: Scenario = "reference",
        node: str = "auv",
        settings: Settings | None = None,
        history: int = 8,
    ) -> None:
        if history < 1:
            raise ValueError("the history must be at least one slot")
        self._scenario, self._name, self._settings = scenario, node, dict(settings or {})
        self._run: Run | None = None
        self._seed: int | None = None  # of the episode under way
        self._start(0)  # only the engine knows how many channels the scenario has
        self.close()
        shape = (history, self._node.channels, len(Outcome))
        self._recent: Observation = np.zeros(shape, np.float32)
        self.observation_space = gymnasium.spaces.Box(0, 1, shape, np.float32)
        self.action_space = gymnasium.spaces.Discrete(self._node.channels)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """With a seed, the sea is that of `seajam run --seed`. `info["seed"]` is the run's."""
        super().reset(seed=seed)
        self.close()
        self._seed = int(self.np_random.integers(_DRAWN_SEED_LIMIT)) if seed is None else seed
        self._recent[:] = 0
        return self._recent.copy(), {"seed": self._seed}

    def step(
        self, action: int | np.integer[Any]
    ) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._seed is None:
            raise gymnasium.error.ResetNeeded("no episode is under way: call reset()")
        # The first observation is empty whatever the seed, so the engine is not needed until now.
        run = self._run or self._start(self._seed)
        node = self._node
        assert node.open_slot is not None
        info: dict[str, Any] = {"slot": node.open_slot}
        node.attempt(node.open_slot, int(action))
        run.connections[self._name].answer(node.plan)
        over = not self._await_choice(run)

        self._recent[1:] = self._recent[:-1]
        self._recent[0] = 0
        if node.outcome is not None:
            self._recent[0, action, node.outcome] = 1
        info["outcome"] = node.outcome
        if over:
            info["summary"] = run.summary()
            self.close()
        return self._recent.copy(), float(node.outcome == Outcome.ACKED), False, over, info

    def close(self) -> None:
        if self._run:
            self._close_run()
        self._run = self._seed = None

    def _start(self, seed: int) -> Run:
        self._node = _Puppet()
        options = ["--no-out", f"--seed={seed}"]
        run = self._run = Run(self._scenario, {self._name: self._node}, self._settings, options)
        self._close_run = weakref.finalize(self, run.close)
        try:
            if not self._await_choice(run):
                raise SeajamError(f"`{self._name}` is never active", 2)
        except BaseException:
            self.close()
            raise
        return run

    def _await_choice(self, run: Run) -> bool:
        """False if the run ends first."""
        node, connection = self._node, run.connections[self._name]
        node.open_slot = node.outcome = None
        while (wake := connection.receive()) is not None:
            plan = node.answer(wake)
            if not node.setup.node.HasField("peer"):
                raise SeajamError(f"`{self._name}` has no `send_to`, and so nothing to choose", 2)
            if node.open_slot is not None:
                return True
            connection.answer(plan)
        return False


gymnasium.register("seajam/Access-v0", entry_point="seajam.gym:AccessEnv")
