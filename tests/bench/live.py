"""What a viewer that never reads, and a feed of positions, cost a real-time run."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "python"))
from seajam import Control

SECONDS = 60
ENDLESS = ["--set=slots=endless", "--set=expect=[]", "--inline"]
CASES = ("no viewer", "a page that never reads", "a watcher that never reads")


def start(cleanup, folder, *words):
    command = ["seajam", "run", *words, *ENDLESS, f"--out={folder}"]
    with open(f"{folder}.errors", "w") as errors:
        run = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
    cleanup.enter_context(run)
    cleanup.callback(run.send_signal, signal.SIGINT)
    while not (folder / "summary.json").exists():
        assert run.poll() is None
        time.sleep(0.01)
    return run


def megabytes(process_id):
    return (
        int(Path(f"/proc/{process_id}/statm").read_text().split()[1])
        * os.sysconf("SC_PAGESIZE")
        / 1e6
    )


def stall(cleanup, folder, case):
    if "page" in case:
        url = urlsplit(Path(f"{folder}.errors").read_text().split()[5])
        line = cleanup.enter_context(socket.socket())
        line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        line.connect((url.hostname, url.port))
        request = f"GET /events?{url.query} HTTP/1.1\r\nHost: {url.netloc}\r\n\r\n"
    else:
        line = cleanup.enter_context(socket.socket(socket.AF_UNIX))
        line.connect(str(folder / "_control.sock"))
        key = json.loads((folder / "_control.key").read_text())["secret"]
        request = json.dumps({"key": key, "watch": True}) + "\n"
    line.sendall(request.encode())


def compare_viewers(top):
    """The runs go side by side, so that they meet the same machine."""
    folders = [top / str(i) for i in range(len(CASES))]
    with ExitStack() as cleanup:
        runs = []
        for folder, case in zip(folders, CASES, strict=True):
            runs.append(
                start(
                    cleanup, folder, "reference", "--realtime=200", *["--view"] * ("page" in case)
                )
            )
            if case != CASES[0]:
                stall(cleanup, folder, case)
        viewer = Path(f"/proc/{runs[1].pid}/task/{runs[1].pid}/children").read_text().split()[0]
        memory = []
        for _ in range(2):
            time.sleep(SECONDS / 2)
            memory.append([megabytes(each) for each in [*(run.pid for run in runs), viewer]])
    print(f"{'':28}late wake-ups  worst (ms)  MB at {SECONDS // 2} s  at {SECONDS} s")
    for i, case in enumerate(CASES):
        pace = json.loads((folders[i] / "summary.json").read_text())["realtime"]
        late, worst_ms = pace["late_wakeups"] / pace["wakeups"], 1e3 * pace["worst_lateness_s"]
        print(f"{case:28}{late:13.2%}{worst_ms:12.1f}{memory[0][i]:12.1f}{memory[1][i]:9.1f}")
    print(f"{'seajam-view itself':53}{memory[0][-1]:12.1f}{memory[1][-1]:9.1f}")


def cpu_s(process_id):
    return int(Path(f"/proc/{process_id}/schedstat").read_text().split()[0]) / 1e9


def time_moves(folder, label, *settings):
    moves = 100
    with ExitStack() as cleanup:
        run = start(
            cleanup, folder, "reference", "--set=timing.slot=9", "--set=warmup=0", *settings
        )
        with Control(folder) as sea:
            began_s, began_cpu_s = time.monotonic(), cpu_s(run.pid)
            for i in range(moves):
                sea.set({"nodes.auv.at": [i, 0, 50]})
            rate = moves / (time.monotonic() - began_s)
        cost_ms = 1e3 * (cpu_s(run.pid) - began_cpu_s) / moves
    print(f"{label:28}{rate:4.0f} moves a second, at {cost_ms:.1f} ms of CPU each")


with tempfile.TemporaryDirectory() as name:
    crowd = "--set=nodes.crowd={count: %d, at: [[0, 600], [0, 600], 50], send_to: buoy}"
    time_moves(Path(name, "a"), "reference")
    time_moves(Path(name, "b"), "in an ocean", "--set=sea.depth=100")
    time_moves(Path(name, "c"), "with 500 more nodes", crowd % 500)
    time_moves(Path(name, "d"), "with 20 more, in an ocean", crowd % 20, "--set=sea.depth=100")
    compare_viewers(Path(name))
