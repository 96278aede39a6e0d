"""An actor's connection to the emulator: joining, repeating what may be lost, and giving up."""

import contextlib
import functools
import json
import math
import os
import re
import secrets
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from socket import AF_INET6, AddressFamily, getaddrinfo
from typing import NamedTuple

import zmq
from zmq.utils import z85
from zmq.utils.monitor import recv_monitor_message

from seajam import seajam_pb2 as wire

_PROTOCOL = 1
_REPEAT_S = 1.0
# A proxy in front of an emulator that is still starting hangs up too, so one failure is no proof.
_HANDSHAKE_FAILURE_LIMIT = 25
_ENDPOINT = re.compile(r"tcp://(?:([^\W_][\w.-]*)|\[([\w:.%-]+)\]):0*(\d{1,5})", re.ASCII)
_context_lock = threading.Lock()
_from_z85: Callable[[str], bytes] = z85.decode  # older pyzmq leaves it untyped


class SeajamError(Exception):
    """A run could not be started, joined or finished. `status` is the exit status for it."""

    def __init__(self, message: str, status: int = 3) -> None:
        super().__init__(message)
        self.status = status


class Key(NamedTuple):
    name: str
    public_key: bytes
    secret_key: bytes
    channel_key: bytes

    def __repr__(self) -> str:
        return f"<the key of {self.name}>"

    @staticmethod
    def read(path: str | os.PathLike[str]) -> "Key":
        try:
            file = json.loads(Path(path).read_bytes())
            key = Key(file["name"], *(_from_z85(file[field]) for field in Key._fields[1:]))
            if file["format"] == 1 and all(len(part) == 32 for part in key[1:]):
                return key
        except OSError as error:
            raise SeajamError(f"cannot read {path}: {error.strerror}", 2) from None
        except Exception:  # whose own message could quote a secret
            pass
        raise SeajamError(f"{path}: not an actor's key", 2)


def _host_of(endpoint: str) -> str:
    """ZeroMQ itself would take port 70000 for 4464, and 55x5 for 55."""
    match = _ENDPOINT.fullmatch(endpoint)
    if not match or not 1 <= int(match[3]) <= 65535:
        advice = "write tcp://HOST:PORT, with a port from 1 to 65535"
        raise SeajamError(f"cannot connect to `{endpoint}`: {advice}", 2)
    return match[1] or match[2]


def _context() -> "zmq.Context[zmq.Socket[bytes]]":
    """One for all of a process's actors, as each costs threads and descriptors."""
    with _context_lock:
        return _context_of(os.getpid())  # none survives a fork


@functools.cache
def _context_of(process: int) -> "zmq.Context[zmq.Socket[bytes]]":
    context = zmq.Context()
    context.set(zmq.MAX_SOCKETS, context.get(zmq.SOCKET_LIMIT))
    context.setsockopt(zmq.LINGER, 0)
    return context


class Connection:
    """`check` is called after each silent second, and may raise to end the wait."""

    def __init__(
        self,
        endpoint: str,
        key: Key,
        introduction: wire.Hello,
        wait_s: float = 60,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        self._endpoint, self._key, self._check = endpoint, key, check
        self._deadline_s = wait_s
        self._only_ipv6 = self._find_families() == {AF_INET6}
        self._session = secrets.randbits(64)
        self._answered_turn = self._unanswered_repeats = self._handshake_failures = 0
        self._joined = False
        self._dial()
        hello = wire.Hello(protocol=_PROTOCOL, name=key.name)
        hello.MergeFrom(introduction)
        self._send(wire.ToChannel(hello=hello))

    def close(self) -> None:
        if not self._socket.closed:
            self._stop_watching()
            self._socket.close()

    def answer(self, plan: wire.Plan) -> None:
        self._answered_turn = plan.turn
        self._send(wire.ToChannel(plan=plan))

    def receive(self, attend: Callable[[], int] | None = None) -> wire.Wake | None:
        """The next Wake, or None at the end of a complete run.

        `attend` is called first, and again whenever the descriptor that it gives can be read.
        """
        while True:
            message = self._take(attend)
            if message.HasField("stop"):
                if message.stop.refusal:
                    raise SeajamError(message.stop.refusal)
                return None
            if message.wake.turn > self._answered_turn:
                return message.wake
            if message.HasField("waiting"):
                self._deadline_s = message.waiting.deadline_ns / 1e9

    def _find_families(self) -> set[AddressFamily]:
        """Keeps trying, since a container's name is known only once it has started."""
        host, give_up = _host_of(self._endpoint), time.monotonic() + self._deadline_s
        warned = False
        while True:
            try:
                return {family for family, *_ in getaddrinfo(host.encode(), None)}
            except OSError as error:
                cause = f"cannot find {host}: {error.strerror}"
            if not warned:
                notice = f"{self._key.name}: {cause}; trying again for {self._deadline_s:g} s."
                print(notice, file=sys.stderr)
                warned = True
            if time.monotonic() >= give_up:
                raise SeajamError(cause)
            time.sleep(_REPEAT_S)
            self._check()

    def _dial(self) -> None:
        socket = self._socket = _context().socket(zmq.DEALER)
        socket.curve_serverkey = self._key.channel_key
        socket.curve_publickey = self._key.public_key
        socket.curve_secretkey = self._key.secret_key
        socket.sndhwm = 4
        socket.rcvtimeo = int(1000 * _REPEAT_S)
        socket.connect_timeout = int(3000 * _REPEAT_S)
        socket.ipv6 = self._only_ipv6
        if not self._joined:  # a refused key shows only on the socket's monitor
            self._monitor = socket.get_monitor_socket(
                zmq.EVENT_HANDSHAKE_FAILED_AUTH
                | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
                | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL,
                f"inproc://handshakes-{self._session}",
            )
        try:
            socket.connect(self._endpoint)
        except zmq.ZMQError:
            self.close()
            message = f"cannot connect to `{self._endpoint}`; write tcp://HOST:PORT"
            raise SeajamError(message, 2) from None

    def _send(self, message: wire.ToChannel) -> None:
        message.session = self._session
        self._latest = message.SerializeToString()
        self._send_latest()

    def _send_latest(self) -> None:
        with contextlib.suppress(zmq.Again):  # it is repeated later
            self._socket.send(self._latest, zmq.DONTWAIT)

    def _stop_watching(self) -> None:
        if not self._monitor.closed:
            self._socket.disable_monitor()
            self._monitor.close()

    def _attend_while_waiting(self, attend: Callable[[], int]) -> None:
        give_up = time.monotonic() + _REPEAT_S
        poller = zmq.Poller()
        poller.register(self._socket, zmq.POLLIN)
        poller.register(attend(), zmq.POLLIN)
        while (left_s := give_up - time.monotonic()) > 0:
            if self._socket in dict(poller.poll(math.ceil(1000 * left_s))):
                return
            attend()
        raise zmq.Again

    def _take(self, attend: Callable[[], int] | None) -> wire.ToActor:
        while True:
            try:
                if attend:
                    self._attend_while_waiting(attend)
                message = wire.ToActor.FromString(self._socket.recv())
                break
            except zmq.Again:
                self._repeat()
        if not self._joined:
            self._stop_watching()
        self._joined, self._unanswered_repeats = True, 0
        return message

    def _repeat(self) -> None:
        self._check()
        if not self._joined:
            self._check_handshakes()
        # Counted, not clocked: time in which this process stood still is not silence.
        if (self._unanswered_repeats + 1) * _REPEAT_S >= self._deadline_s:
            raise SeajamError(
                f"no word from the channel emulator at {self._endpoint} for {self._deadline_s:g} s"
            )
        if self._joined and self._unanswered_repeats:
            self._socket.close()  # TCP can take minutes to notice that its path is gone
            self._dial()
        self._unanswered_repeats += 1
        self._send_latest()

    def _check_handshakes(self) -> None:
        while self._monitor.poll(0):
            if recv_monitor_message(self._monitor)["event"] == zmq.EVENT_HANDSHAKE_FAILED_AUTH:
                raise SeajamError(f"refused by {self._endpoint}: it does not admit this key")
            self._handshake_failures += 1
        if self._handshake_failures >= _HANDSHAKE_FAILURE_LIMIT:
            raise SeajamError(
                f"refused by {self._endpoint}: "
                "the key is from another run, or that is no channel emulator"
            )
