"""The tools, forks and exits, each in a process of its own."""
import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest

import gridwork

TOOL = Path(os.environ["TEST_BUILD"], "bin/gridwork")
needs_tool = pytest.mark.skipif(not TOOL.exists(), reason="the gridwork command was not built")
START = """
import os, gridwork, numpy as np
program, values = gridwork.load(os.environ["TEST_KERNELS"]), np.zeros(64, np.int32)
"""


@needs_tool
def test_check_finds_an_overrun_and_a_race_under_pytest(run, tmp_path):
    (tmp_path / "test_faults.py").write_text(START + """
def test_overrun():
    program.faulty(values[:32], 1, global_size=32)
def test_race():
    program.faulty(values, 2, global_size=64)
""")
    output = run(TOOL, "check", "--like", "h100", "--", sys.executable, "-m", "pytest", "-q", cwd=tmp_path,
                 status=1)
    assert "[out-of-bounds]" in output and "[data-race]" in output and "2 faults found" in output


@needs_tool
def test_compare_times_a_script_and_compares_its_numpy_arrays(run, tmp_path):
    output = run(TOOL, "compare", "--verify", "--runs", "1", "-d", "cpu,like=h100", "-d", "cpu,like=mi300x",
                 "--json", tmp_path / "report.json", "--", sys.executable, "-c",
                 START + "program.faulty(values, 3, global_size=64)", status=2)
    assert "values[0] is 32 on cpu,like=h100 and 64 on cpu,like=mi300x" in output
    for device in json.loads((tmp_path / "report.json").read_text())["devices"]:
        assert "faulty" in [timing["name"] for timing in device["timings"]]


def test_a_fork_while_another_thread_launches_and_an_exit_with_work_in_flight(run):
    assert run(sys.executable, "-W", "ignore::DeprecationWarning", "-c", """
import atexit
atexit.register(lambda: print(kept.numpy()[0]))
""" + START + """
import threading
def launch_forever():
    while True:
        program.count_up(np.zeros(64, np.int32), global_size=64)
kept, queue = gridwork.to_device(values), gridwork.Queue(asynchronous=True)
export = kept.__dlpack__()
threading.Thread(target=launch_forever, daemon=True).start()
for _ in range(10):
    if os.fork() == 0:
        program.count_up(values, global_size=64)
        del queue
        os._exit(int(values.sum()))
    assert os.waitstatus_to_exitcode(os.wait()[1]) == 64
for _ in range(100):
    program.count_up(kept, global_size=64, queue=queue)
""") == "100\n"


def test_a_kernels_failure_is_never_lost(program):
    values = gridwork.zeros(1, np.int32)
    with pytest.raises(gridwork.Error, match="mode != 0") as caught:
        with gridwork.Queue(asynchronous=True) as queue:
            program.faulty(values, 0, global_size=1, queue=queue)
    assert caught.value.status == gridwork.Status.KERNEL
    with pytest.warns(RuntimeWarning, match="mode != 0"):
        program.faulty(values, 0, global_size=1, queue=gridwork.Queue(asynchronous=True))


def test_the_example(run, source_folder):
    output = run(sys.executable, source_folder / "examples/python/neighbours.py", "1000")
    assert output.endswith("the strays are [0, 1, 2]\n")
