"""Installs the package by each route, and uses it from elsewhere with nothing else set."""
import os
import sys
import tarfile
from pathlib import Path

import pytest

import gridwork

BUILD = os.environ["TEST_BUILD"]
USE = """
import gridwork, numpy as np
values = np.array([3, 1, 2], np.int32)
gridwork.compile("GW_KERNEL void twice(int *v) { v[gw_global_id(0)] *= 2; }").twice(values, global_size=3)
print(gridwork.scan_inclusive(values), gridwork.__file__)
"""


def environment(folder, packages):
    return {"PATH": os.environ["PATH"], "PYTHONPATH": str(packages), "GW_DEVICE": "cpu,engine=scalar",
            "XDG_CACHE_HOME": str(folder / "cache"), "OPENBLAS_NUM_THREADS": "1"}


def test_a_moved_prefix(run, tmp_path):
    run(os.environ["TEST_CMAKE"], "--install", BUILD, "--prefix", tmp_path / "installed")
    packages, = (tmp_path / "installed").rename(tmp_path / "moved ô").glob("lib*/**/gridwork/python")
    output = run(sys.executable, "-c", USE, cwd=tmp_path, env=environment(tmp_path, packages))
    assert output == f"[ 6  8 12] {packages}/gridwork/__init__.py\n"


def test_pip(run, tmp_path, source_folder):
    if int(pytest.importorskip("pip").__version__.split(".")[0]) < 23:
        pytest.skip("this pip takes no config settings")
    packages = tmp_path / "site ô"
    run(sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-cache-dir", "--no-compile",
        "--target", packages, "--config-settings", f"build-dir={BUILD}", source_folder)
    command = [sys.executable, "-c", USE]
    if Path(BUILD, "bin/gridwork").exists():
        command[:0] = packages / "bin/gridwork", "check", "--like", "h100", "--"
    output = run(*command, cwd=tmp_path, env=environment(tmp_path, packages))
    assert f"[ 6  8 12] {packages}/gridwork/__init__.py\n" in output
    assert (packages / "gridwork/py.typed").exists()


def test_a_source_archive_holds_what_pip_needs(run, tmp_path, source_folder):
    if not (source_folder / ".git").exists():
        pytest.skip("this is not a git checkout")
    run(sys.executable, "-c", "import gridwork_wheel, sys; gridwork_wheel.build_sdist(sys.argv[1])", tmp_path,
        cwd=source_folder / "bindings/python/packaging")
    stem = f"gridwork-{gridwork.__version__}"
    with tarfile.open(tmp_path / f"{stem}.tar.gz") as archive:
        assert {f"{stem}/{name}" for name in ("PKG-INFO", "pyproject.toml", "core/queue.c")} <= set(
            archive.getnames())
