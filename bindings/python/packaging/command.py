#!python
"""Runs the program of this script's name from within the package. pip fills in the first line."""
import importlib.util
import os
import signal
import sys
from pathlib import Path

package = importlib.util.find_spec("gridwork")  # importing it would start NumPy
assert package and package.origin
program = Path(package.origin).parent / "prefix" / "bin" / Path(__file__).name
for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
    signal.signal(ignored_by_python, signal.SIG_DFL)
os.execv(program, [str(program), *sys.argv[1:]])
