"""A jammer's strategy. The shipped jammer does the aiming, sensing and accounting."""

from seajam import frame
from seajam import seajam_pb2 as wire
from seajam.guest import Guest


class Jammer(Guest):
    """Write `choose`, and `overhear` to learn from the traffic.

    The scenario's `level`, `waveform`, `width`, `continuous`, `duty_cycle` and `energy` apply as to
    a shipped jammer. Like one, it chooses as far ahead of a slot as its sound needs.
    """

    role = wire.JAMMER

    def overhear(self, channel: int, header: frame.Header) -> None:
        """A node's frame or Ack has been heard. It comes before the next `choose`."""

    def note_reading(self, channel: int, busy: bool) -> None:
        """What it sensed on the channel that it chose. It comes before the next `choose`."""
