"""Fixtures for tests that drive the built programs as a user would."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SEAJAM_BUILD", ROOT / "build")).resolve()


def pytest_runtest_logreport(report):
    """Lists what skips in the file SEAJAM_SKIPPED, for CI to run once it has the optional parts."""
    if report.skipped and "SEAJAM_SKIPPED" in os.environ:
        with open(os.environ["SEAJAM_SKIPPED"], "a") as skipped:
            print(report.nodeid, file=skipped)


pytest_collectreport = pytest_runtest_logreport  # for a file that skips as a whole


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """Each test runs in an empty folder, with the built programs on the PATH."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{BUILD}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def seajam():
    """Runs `seajam ARGS...`, checks its exit status, and returns the finished process."""

    def run(*args, status=0, timeout=300, **options):
        command = ["seajam", *map(str, args)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def summary(seajam):
    """Runs a scenario, inline by default, with {path: value} settings; returns its summary."""

    def run(scenario, settings=None, *args, transport="inline"):
        flags = [] if transport == "processes" else [f"--{transport}"]
        flags += [f"--set={path}={value}" for path, value in (settings or {}).items()]
        return json.loads(seajam("run", scenario, "--json", "--no-out", *flags, *args).stdout)

    return run


@pytest.fixture(scope="session")
def docker():
    """Skips the test where there is no Docker engine."""
    if (
        not shutil.which("docker")
        or subprocess.run(["docker", "info"], capture_output=True).returncode
    ):
        pytest.skip("no Docker engine")
