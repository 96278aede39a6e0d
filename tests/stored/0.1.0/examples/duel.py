"""A policy against a jammer, both in Python, in the reference scenario."""

import seajam


class Restless(seajam.Policy):
    """Picks channels by their recent luck, but never the one that it last sent on."""

    def start(self) -> None:
        self.luck = [1.0] * self.channels
        self.last = -1

    def choose(self, slot: int) -> int:
        weights = [0 if k == self.last else 0.01 + luck**4 for k, luck in enumerate(self.luck)]
        return self.random.choices(range(self.channels), weights)[0]

    def learn(self, channel: int, outcome: seajam.Outcome) -> None:
        self.luck[channel] += 0.1 * ((outcome == seajam.Outcome.ACKED) - self.luck[channel])
        if outcome != seajam.Outcome.SILENT:
            self.last = channel


class Follower(seajam.Jammer):
    """Goes where it last heard data."""

    def start(self) -> None:
        self.target = 0

    def choose(self, slot: int) -> int:
        return self.target

    def overhear(self, channel: int, header: seajam.Header) -> None:
        if header.kind != seajam.Kind.ACK:
            self.target = channel


if __name__ == "__main__":
    actors = {"auv": Restless(), "intruder": Follower()}
    auv = seajam.run("reference", actors, {"slots": 1000}, seed=1)["nodes"]["auv"]
    print(f"throughput {auv['throughput']:.3f}, jam probability {auv['jam_probability']:.3f}")
