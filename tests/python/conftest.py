import os
import subprocess
from pathlib import Path

import pytest

import gridwork


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("GW_TUNE_CACHE", None)


@pytest.fixture(scope="session")
def program():
    return gridwork.load(os.environ["TEST_KERNELS"])


@pytest.fixture
def source_folder():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def run():
    """Gives all that a command prints."""
    def run_command(*command, status=0, **options):
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                              timeout=300, **options)
        assert done.returncode == status, done.stdout
        return done.stdout
    return run_command
