"""A secondary node that senses the channel its policy picks, and sends if that reads idle."""

import abc
import enum
from dataclasses import dataclass, field

from seajam import frame
from seajam import seajam_pb2 as wire
from seajam.actor import Actor
from seajam.connection import SeajamError

_TURNAROUND_NS = 20_000_000
_SHORTEST_ACK_NS = 100_000


class Outcome(enum.IntEnum):
    SILENT = 0  # it read busy
    IDLE = 1  # it read idle, and no Ack was to be had: the peer's turn, or a broadcast
    FAILED = 2
    ACKED = 3


@dataclass
class _Attempt:
    slot: int
    channel: int
    offered: bool
    busy: bool | None = None  # until it has sensed
    acked: bool = False


@dataclass
class _Link:
    attempt: _Attempt | None = None
    next_slot: int = 0
    payload_id: int | None = None  # of the payload that awaits its Ack
    sending_until_ns: int = 0
    acking_until_ns: int = 0
    newest_slots: dict[int, int] = field(default_factory=dict)  # by sender, against replays


class Policy(Actor):
    """Write `choose`, and `learn` to adapt. Frames, Acks and repeats are as in a shipped node."""

    role = wire.NODE

    @abc.abstractmethod
    def choose(self, slot: int) -> int | None:
        """The channel to sense and send on, or None to sit the slot out."""

    def learn(self, channel: int, outcome: Outcome) -> None:
        """How the latest choice went. It comes before the next `choose`."""

    def hear_report(self, verdicts: wire.Verdicts) -> None:
        """A sniffer's verdicts on a slot that is over. They come after that slot's `learn`."""

    def wake(self, wake: wire.Wake) -> None:
        if wake.turn == 1:
            self.__begin_run()
        link = self.__link
        if wake.readings and link.attempt:
            link.attempt.busy = wake.readings[-1].busy
        self.plan.accepted.extend(i for i, heard in enumerate(wake.heard) if self.__accept(heard))
        if self.setup.node.HasField("peer"):
            self.__keep_time(wake)

    def attempt(self, slot: int, channel: int) -> None:
        """Adds the choice for a slot to the plan. `wake` calls it with what `choose` gives."""
        node, link = self.setup.node, self.__link
        self.sense(channel, slot)
        if not self.__hears_all_channels():
            self.listen(self.span(channel))
        # Two half-duplex nodes that send to each other would deafen each other, so they alternate.
        offered = not node.takes_turns or slot % 2 == (node.address > node.peer)
        link.attempt = _Attempt(slot, channel, offered)
        if not offered:
            return
        if link.payload_id is None:
            link.payload_id = slot
        header = frame.Header(frame.Kind.DATA, node.address, node.peer, slot, link.payload_id)
        data = frame.seal(header, bytes(node.payload_bytes), node.frame_key)
        start_ns, duration_ns = self.data_start_ns(slot), frame.airtime_ns(len(data), node.bit_rate)
        self.transmit(self.span(channel), node.modulation, start_ns, duration_ns, data, True)
        link.sending_until_ns = start_ns + duration_ns

    def __hears_all_channels(self) -> bool:
        node = self.setup.node
        return node.acknowledges or not node.HasField("peer") or node.peer == frame.ADDRESS_ALL

    def __begin_run(self) -> None:
        node = self.setup.node
        if node.udp_in or node.udp_out or node.tun:
            raise SeajamError(f"`{self.setup.name}` has UDP ports, which need seajam-node", 2)
        self.__link = _Link()
        if self.__hears_all_channels():
            self.listen(self.span(), wire.FRAME_END if node.acknowledges else wire.NOTHING)

    # ---- Sending ----

    def __keep_time(self, wake: wire.Wake) -> None:
        link = self.__link
        # Nobody is woken at the run's very end, so the last slot is concluded just before it.
        last_ns = self.slot_start_ns(self.setup.timing.slots) - 1
        due = self.now_ns >= min(self.slot_start_ns(link.next_slot), last_ns)
        if due:
            self.__conclude()
        for verdicts in wake.reports:
            self.hear_report(verdicts)
        if due:
            slot = self.slot_at(self.now_ns)
            # One that has just joined, or is late, waits for a slot that it can still sense in.
            channel = self.choose(slot) if self.now_ns <= self.sense_start_ns(slot) else None
            if channel is not None:
                self.attempt(slot, channel)
            # The slot makes no room for a frame that nobody hears.
            link.next_slot = max(slot, self.slot_at(link.sending_until_ns - 1)) + 1
        if self.now_ns < last_ns:
            self.plan.wake_ns = min(self.slot_start_ns(link.next_slot), last_ns)

    def __conclude(self) -> None:
        link = self.__link
        attempt, link.attempt = link.attempt, None
        broadcast = self.setup.node.peer == frame.ADDRESS_ALL
        if broadcast or (attempt and attempt.acked):
            link.payload_id = None
        if attempt and attempt.busy is not None:
            unacked = Outcome.FAILED if attempt.offered and not broadcast else Outcome.IDLE
            sent = Outcome.ACKED if attempt.acked else unacked
            self.learn(attempt.channel, Outcome.SILENT if attempt.busy else sent)

    # ---- Receiving ----

    def __accept(self, heard: wire.Heard) -> bool:
        node, header = self.setup.node, frame.peek(heard.data)
        if (
            not header
            or header.source == node.address
            or header.destination not in (node.address, frame.ADDRESS_ALL)
            or frame.unseal(heard.data, node.frame_key) is None
        ):
            return False
        if header.kind == frame.Kind.ACK:
            return self.__accept_ack(header)
        if node.frame_key and not self.__is_fresh(heard, header):
            return False
        if header.destination != frame.ADDRESS_ALL:
            self.__acknowledge(heard, header)
        return True

    def __accept_ack(self, header: frame.Header) -> bool:
        node, attempt = self.setup.node, self.__link.attempt
        if not attempt or not attempt.offered or attempt.busy or attempt.acked:
            return False
        stale = bool(node.frame_key) and header.slot != attempt.slot
        attempt.acked = header.source == node.peer and not stale
        return attempt.acked

    def __is_fresh(self, heard: wire.Heard, header: frame.Header) -> bool:
        newest = self.__link.newest_slots
        if header.slot != self.slot_at(heard.start_ns) or header.slot == newest.get(header.source):
            return False
        newest[header.source] = header.slot
        return True

    def __acknowledge(self, heard: wire.Heard, header: frame.Header) -> None:
        """At the frame's own rate, and only if it fits in the slot."""
        node, link = self.setup.node, self.__link
        slot = self.slot_at(heard.start_ns)
        frames_in_ns = max(
            heard.start_ns + heard.duration_ns, self.slot_start_ns(slot) + node.ack_offset_ns
        )
        start_ns = max(frames_in_ns + _TURNAROUND_NS, link.acking_until_ns, self.now_ns)
        duration_ns = heard.duration_ns * frame.OVERHEAD_BYTES // len(heard.data)
        if (
            self.now_ns > self.data_start_ns(slot)
            and duration_ns >= _SHORTEST_ACK_NS
            and start_ns + duration_ns <= self.slot_start_ns(slot + 1)
        ):
            ack = frame.seal(header.ack(), b"", node.frame_key)
            self.transmit((heard.low_hz, heard.high_hz), heard.waveform, start_ns, duration_ns, ack)
            link.acking_until_ns = start_ns + duration_ns
