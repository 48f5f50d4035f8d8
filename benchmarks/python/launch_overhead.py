"""Times a launch of one item from Python and from C, in turns, and gives the best round. It needs cc."""
from __future__ import annotations

import ctypes
import subprocess
import tempfile
import timeit
from pathlib import Path
from typing import Any

import numpy as np

import gridwork

KERNELS = """
GW_KERNEL void saxpy(float a, const float *x, float *y) { y[gw_global_id(0)] += a * x[gw_global_id(0)]; }
GW_KERNEL void six(const float *a, const float *b, const float *c, float *d, float *e, float *f, int m, int n)
{
    *d = *a + m, *e = *b + n, *f = *c;
}
"""
HERE, LAUNCHES, ROUNDS = Path(__file__).resolve().parent, 2000, 200


def main() -> None:
    program = gridwork.compile(KERNELS, "cpu")
    with tempfile.TemporaryDirectory() as work:
        program.save(f"{work}/kernels.so")
        maps = Path("/proc/self/maps").read_text().splitlines()
        libraries = {line.split(maxsplit=5)[-1] for line in maps if "/libgridwork" in line}
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", f"-I{HERE.parents[1]}/include", HERE / "from_c.c",
                        *libraries, "-o", f"{work}/from_c.so"], check=True)
        in_c = ctypes.CDLL(f"{work}/from_c.so")
        if in_c.prepare(f"{work}/kernels.so".encode()):
            raise SystemExit("C cannot load the kernels")

    x = np.zeros(1, np.float32)
    fixed = np.frombuffer(bytes(4), np.float32)
    names: dict[str, Any] = {"program": program, "x": x, "fixed": fixed, "d": gridwork.to_device(x, "cpu")}
    cases = [("saxpy, NumPy arrays", "program.saxpy(2.0, x, x, global_size=1)", in_c.launch_saxpy),
             ("saxpy, one read-only", "program.saxpy(2.0, fixed, x, global_size=1)", in_c.launch_saxpy),
             ("saxpy, device arrays", "program.saxpy(2.0, d, d, global_size=1)", in_c.launch_saxpy),
             ("six NumPy arrays, two numbers", "program.six(x, x, x, x, x, x, 1, 2, global_size=1)",
              in_c.launch_six)]
    print("| Launch | C, us | Python, us | Added, us |\n|---|---|---|---|")
    for title, statement, loop in cases:
        timers = timeit.Timer(lambda: loop(LAUNCHES)), timeit.Timer(statement, globals=names)
        rounds = [(timers[0].timeit(1), timers[1].timeit(LAUNCHES)) for _ in range(ROUNDS)]
        c, python = np.min(rounds, axis=0) / LAUNCHES * 1e6
        print(f"| {title} | {c:.2f} | {python:.2f} | {python - c:.2f} |")


if __name__ == "__main__":
    main()
