"""Tasks shared out among forked workers, which so have every class, even one from a notebook."""

import contextlib
import ctypes
import multiprocessing
import os
import pickle
import signal
import traceback
from collections.abc import Callable, Generator, Sequence
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from seajam.connection import SeajamError

_PR_SET_PDEATHSIG = 1


class WorkerError(Exception):
    """Holds the traceback of an exception in a worker, as its cause."""


def _portable(error: BaseException) -> BaseException:
    with contextlib.suppress(Exception):
        if isinstance(error, Exception):
            pickle.loads(pickle.dumps(error))
            return error
    return SeajamError(f"{type(error).__name__}: {error}")


def _serve(work: Callable[[int], str], line: Connection, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    while os.getppid() == parent and (task := line.recv()) is not None:
        try:
            line.send((task, work(task)))
        except BaseException as error:
            line.send((_portable(error), traceback.format_exc()))


def _receive(line: Connection, worker: BaseProcess) -> tuple[int, str]:
    try:
        task, result = line.recv()
    except (EOFError, ConnectionError):
        worker.join()
        raise SeajamError(f"a worker died, with the exit code {worker.exitcode}") from None
    if isinstance(task, BaseException):
        raise task from WorkerError(result)
    return task, result


def share_out(
    work: Callable[[int], str], tasks: Sequence[int], jobs: int
) -> Generator[tuple[int, str], None, None]:
    """Gives each task with its result, as it finishes. No worker outlives the generator."""
    if jobs == 1:  # in this process, where a debugger can follow it
        yield from ((task, work(task)) for task in tasks)
        return
    context, left = multiprocessing.get_context("fork"), iter(tasks)
    workers: dict[Connection, BaseProcess] = {}
    try:
        for _ in range(min(jobs, len(tasks))):
            line, far_end = context.Pipe()
            worker = context.Process(target=_serve, args=(work, far_end, os.getpid()))
            worker.start()
            workers[line] = worker
            far_end.close()
            line.send(next(left))
        while workers:
            ready = wait(list(workers))
            for line in [line for line in workers if line in ready]:
                finished = _receive(line, workers[line])
                line.send(task := next(left, None))
                if task is None:
                    workers.pop(line).join()
                    line.close()
                yield finished
    finally:
        for line, process in workers.items():
            process.kill()
            process.join()
            line.close()
