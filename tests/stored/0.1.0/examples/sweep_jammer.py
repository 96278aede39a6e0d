"""A jammer that joins a run as the shipped programs do: give it --connect and --key."""

import seajam


class Sweep(seajam.Jammer):
    """Jams one channel up in each slot. Several copies spread evenly over the band."""

    def choose(self, slot: int) -> int:
        jammer = self.setup.jammer
        return (slot + jammer.rank * self.channels // jammer.count) % self.channels


if __name__ == "__main__":
    Sweep().main()
