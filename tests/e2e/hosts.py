"""Plays a modem's host."""

import contextlib
import os
import re
import select

import pytest
from harness import PATIENCE_S
from rig import Rig


class Host:
    """It leaves the terminal's settings alone, and flushes nothing."""

    def __init__(self, port):
        self.line = port if isinstance(port, int) else os.open(port, os.O_RDWR | os.O_NOCTTY)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self.line)

    def send(self, data):
        os.write(self.line, data)

    def read(self, size):
        data = b""
        while len(data) < size:
            assert select.select([self.line], [], [], PATIENCE_S)[0], data
            data += os.read(self.line, size - len(data)) or pytest.fail("the modem hung up")
        return data

    def read_line(self):
        line = b""
        while not line.endswith(b"\r\n"):
            line += self.read(1)
        return line[:-2]

    def expect(self, *lines):
        """Each is bytes or a pattern, and may have line ends within it. Gives the last match."""
        for line in lines:
            pattern = line if isinstance(line, re.Pattern) else re.compile(re.escape(line))
            got = b"\r\n".join(
                self.read_line() for _ in range(1 + pattern.pattern.count(b"\r\\\n"))
            )
            match = pattern.fullmatch(got)
            assert match, f"{got} is not {pattern.pattern}"
        return match if lines else None

    def ask(self, command, *replies):
        self.send(command)
        return self.expect(*replies)

    def skip_to(self, pattern):
        """The match in the next line that begins so."""
        while not (match := re.match(pattern, self.read_line())):
            pass
        return match


@contextlib.contextmanager
def bench(settings=None, *args, speed=50, scenario="nm3-bench", ports=2):
    with Rig(scenario, settings, *args, *[f"--realtime={speed}"] * (speed != 1)) as rig:
        rig.await_ports(ports)
        yield rig
