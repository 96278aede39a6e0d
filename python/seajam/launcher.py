"""A run as processes, through the `seajam` program, with some of its actors played from Python."""

import json
import os
import queue
import shlex
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from seajam import seajam_pb2 as wire
from seajam.connection import Connection, Key, SeajamError

# A learner or a debugger may stop for hours. The run cannot be orphaned: it dies with Python.
_PATIENT = "deadline=10000000 s"


class Run:
    """A `seajam run` in progress, with a connection for each of `actors`. It must be closed."""

    def __init__(
        self,
        scenario: str | os.PathLike[str],
        actors: Mapping[str, wire.Hello],
        settings: Sequence[str],
        out: str | os.PathLike[str] | None,
        pcap: bool = False,
    ) -> None:
        command = ["setpriv", "--pdeathsig=TERM", "seajam", "run", "--json", *["--pcap"] * pcap]
        command += ["--no-out" if out is None else f"--out={os.fspath(out)}"]
        command += [f"--set={setting}" for setting in (_PATIENT, *settings)]
        command += ["--", os.fspath(scenario)]

        self.connections: dict[str, Connection] = {}
        self._names = list(actors)
        self._process: subprocess.Popen[str] | None = None
        self._output, self._last_words = "", "seajam could not be started"
        self._invitations: queue.SimpleQueue[list[str] | None] = queue.SimpleQueue()
        self._parent = threading.Thread(target=self._look_after, args=[command], daemon=True)
        self._parent.start()
        try:
            self._connect(actors)
        except BaseException:
            self.close()
            raise

    def summary(self) -> dict[str, Any]:
        """Waits for the run to end."""
        self._parent.join()
        self._check()
        summary: dict[str, Any] = json.loads(self._output)
        return summary

    def stop(self) -> None:
        if self._process:
            self._process.terminate()
        self._parent.join()

    def close(self) -> None:
        self.stop()
        for connection in self.connections.values():
            connection.close()

    def _look_after(self, command: list[str]) -> None:
        """The signal for a parent's death is tied to the thread that forked, hence this thread."""
        try:
            with (
                tempfile.TemporaryFile("w+", encoding="utf-8") as output,
                subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.PIPE,
                    encoding="utf-8",
                    errors="surrogateescape",
                    start_new_session=True,
                ) as self._process,
            ):
                self._read_messages(self._process.stderr or [])
                self._process.wait()
                output.seek(0)
                self._output = output.read()
        finally:
            self._invitations.put(None)

    def _read_messages(self, lines: Iterable[str]) -> None:
        """Takes the invitations to our actors, and passes the rest on."""
        invited = False
        for line in lines:
            if invited:
                self._invitations.put(shlex.split(line))
            elif line.startswith("seajam") or line.startswith("setpriv"):
                self._last_words = line.strip()
            ours = any(line.startswith(f"Waiting for {name}. ") for name in self._names)
            if not invited and not ours and line.strip() != self._last_words:
                sys.stderr.write(line)
            invited = ours

    def _connect(self, actors: Mapping[str, wire.Hello]) -> None:
        while len(self.connections) < len(actors):
            words = self._invitations.get()
            if words is None:
                self._parent.join()
                self._check()
                raise SeajamError("the run ended before its actors could join")
            endpoint, path = (words[words.index(option) + 1] for option in ("--connect", "--key"))
            key = Key.read(path)
            self.connections[key.name] = Connection(
                endpoint, key, actors[key.name], check=self._check
            )

    def _check(self) -> None:
        status = self._process.returncode if self._process else 3
        if status:
            raise SeajamError(self._last_words, status)
