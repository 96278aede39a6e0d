"""A jammer that picks a channel in each slot, and jams it unless a primary is there."""

import abc
import math
from dataclasses import dataclass

from seajam import frame
from seajam import seajam_pb2 as wire
from seajam.actor import Actor, Span

_ONE_WATT_DB = 170.8
_SHORTEST_NS = 1000


@dataclass
class _Turn:
    slot: int
    start_ns: int  # when it chooses, and begins to sense
    burst_start_ns: int
    burst_end_ns: int


@dataclass
class _Accounts:
    next_slot: int = 0
    sensing_until_ns: int = 0
    emitting_until_ns: int = 0
    burst_end_ns: int = 0
    duty_credit: float = 0
    spent_j: float = 0
    pending_j: float | None = None  # the cost of an emission that a primary may yet prevent


class Jammer(Actor):
    """Write `choose`, and `overhear` to learn from the traffic.

    The scenario's `level`, `waveform`, `width`, `continuous`, `duty_cycle` and `energy` apply as to
    a shipped jammer. Like one, it chooses as far ahead of a slot as its sound needs.
    """

    role = wire.JAMMER

    @abc.abstractmethod
    def choose(self, slot: int) -> int | None:
        """The channel to jam, or None to keep quiet."""

    def overhear(self, channel: int, header: frame.Header) -> None:
        """A node's frame or Ack has been heard. It comes before the next `choose`."""

    def wake(self, wake: wire.Wake) -> None:
        if wake.turn == 1:
            self.__accounts = _Accounts()
            self.listen(self.span())
        for heard in wake.heard:
            if heard.waveform != wire.SPREAD and (header := frame.peek(heard.data)):
                self.overhear(self.channel_of(heard), header)
        accounts = self.__accounts
        if wake.readings and accounts.pending_j is not None:
            idle_share = sum(not reading.busy for reading in wake.readings) / len(wake.readings)
            accounts.spent_j += idle_share * accounts.pending_j
            accounts.duty_credit -= idle_share > 0
            accounts.pending_j = None

        turn = self.__next_turn()
        if turn.start_ns == wake.now_ns:
            self.__take(turn)
            turn = self.__next_turn()
        self.plan.wake_ns = turn.start_ns

    def __next_turn(self) -> _Turn:
        """One that should have begun by now begins now, with what is left of its burst."""
        accounts, timing, aim = self.__accounts, self.setup.timing, self.setup.jammer.aim
        from_ns = max(self.now_ns, self.slot_start_ns(0), accounts.sensing_until_ns)
        if self.setup.jammer.continuous:
            from_ns = max(from_ns, accounts.burst_end_ns)
            slot = max(0, self.slot_at(from_ns + timing.slot_ns // 2 - aim.start_ns))
            end_ns = self.slot_start_ns(slot + 1) + aim.start_ns
            return _Turn(max(slot, accounts.next_slot), from_ns, from_ns, end_ns)
        passed_ns = from_ns + timing.sense_ns - self.data_start_ns(0) - aim.end_ns
        slot = max(accounts.next_slot, 1 + passed_ns // timing.slot_ns)
        start_ns = max(self.data_start_ns(slot) + aim.start_ns, from_ns + timing.sense_ns)
        end_ns = self.data_start_ns(slot) + aim.end_ns
        return _Turn(slot, start_ns - timing.sense_ns, start_ns, end_ns)

    def __take(self, turn: _Turn) -> None:
        accounts, setup = self.__accounts, self.setup.jammer
        accounts.next_slot, accounts.burst_end_ns = turn.slot + 1, turn.burst_end_ns
        accounts.sensing_until_ns = turn.start_ns + self.setup.timing.sense_ns
        accounts.duty_credit = min(accounts.duty_credit, 1) + setup.duty_cycle
        channel = self.choose(turn.slot)
        if channel is None:
            return
        self.span(channel)  # which refuses one that there is not
        first = max(0, min(int(channel) - (setup.width - 1) // 2, self.channels - setup.width))
        covered = [self.span(k) for k in range(first, first + setup.width)]
        for low_hz, high_hz in covered:
            self.plan.senses.add(
                start_ns=turn.start_ns,
                duration_ns=self.setup.timing.sense_ns,
                low_hz=low_hz,
                high_hz=high_hz,
            )
        self.__emit((covered[0][0], covered[-1][1]), turn)

    def __emit(self, span: Span, turn: _Turn) -> None:
        accounts, setup = self.__accounts, self.setup.jammer
        start_ns = max(turn.burst_start_ns, accounts.emitting_until_ns)
        duration_ns = turn.burst_end_ns - start_ns
        cost_j = 10 ** ((self.setup.level_db - _ONE_WATT_DB) / 10) * duration_ns / 1e9
        affordable = accounts.spent_j + cost_j <= (setup.energy_j or math.inf)
        if not affordable or accounts.duty_credit < 1 - 1e-9 or duration_ns < _SHORTEST_NS:
            return
        accounts.emitting_until_ns = turn.burst_end_ns
        if setup.continuous:
            accounts.spent_j += cost_j
            accounts.duty_credit -= 1
        else:
            accounts.pending_j = cost_j
        self.transmit(span, setup.waveform, start_ns, duration_ns, if_idle=not setup.continuous)
        self.plan.transmits[-1].per_channel = setup.width > 1
