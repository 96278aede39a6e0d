"""`./dev test` on systems unlike this one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD, ROOT


def run(*words):
    return subprocess.run(words, capture_output=True, text=True, timeout=300)


@pytest.fixture(autouse=True)
def stand_ins(workspace, monkeypatch):
    """Programs in ./bin hide the system's."""
    Path("bin").mkdir()
    monkeypatch.setenv("PATH", str(Path("bin").resolve()), prepend=os.pathsep)


def test_old_protobuf_is_named(monkeypatch):
    """Ubuntu 22.04's has no `builder`, which the generated code imports."""
    Path("old/google/protobuf/internal").mkdir(parents=True)
    Path("old/google/__init__.py").touch()
    Path("old/google/protobuf/__init__.py").write_text("__version__ = '3.12.4'")
    shutil.copy(ROOT / "dev", "dev")
    shutil.copytree(ROOT / "python/seajam", "python/seajam")
    monkeypatch.setenv("PYTHONPATH", f"old{os.pathsep}python")
    Path("bin/dpkg-query").write_text("#!/bin/sh\necho installed\n")
    Path("bin/dpkg-query").chmod(0o755)
    imported, tested = run(sys.executable, "-c", "import seajam"), run("./dev", "test")
    for done in (imported, tested):
        assert done.returncode == 1
        assert "3.12.4" in done.stderr and "Ubuntu 24.04" in done.stderr
    assert "Traceback" not in tested.stderr


@pytest.mark.docker
def test_docker_without_a_static_busybox_is_a_skip(docker, monkeypatch):
    Path("bin/busybox").symlink_to(shutil.which("true"))
    monkeypatch.setenv("SEAJAM_BUILD", str(BUILD))
    monkeypatch.setenv("SEAJAM_SKIPPED", str(Path("skipped").resolve()))
    test = "tests/e2e/test_docker.py::test_shipped_topology"
    done = run(
        sys.executable, "-m", "pytest", "--basetemp=inner", "-p", "no:cacheprovider", ROOT / test
    )
    assert done.returncode == 0, done.stdout
    assert Path("skipped").read_text() == f"{test}\n"
