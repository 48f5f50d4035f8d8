"""Portable GPU-style kernels, on NumPy's arrays and on those of the GPU libraries.

    program = gridwork.compile(source)
    program.saxpy(2.0, x, y, global_size=len(x))
"""
from . import _native
from ._algorithms import (fill, gemm, histogram, reduce, scan_exclusive, scan_inclusive, select, sort,
                          sort_pairs)
from ._arrays import Array, empty, from_dlpack, to_device, zeros
from ._devices import Device, DeviceInfo, Queue, device, devices
from ._dtypes import bfloat16
from ._kernels import Argument, Family, Kernel, Trial, Tuned
from ._native import Error, Status
from ._programs import CompileError, CompileWarning, Program, compile, load

__version__ = _native.text(_native.core.gw_version())
FILL_DEVICE, BEST_OCCUPANCY = _native.GW_FILL_DEVICE, _native.GW_BEST_OCCUPANCY

__all__ = [
    "Argument", "Array", "BEST_OCCUPANCY", "CompileError", "CompileWarning", "Device", "DeviceInfo", "Error",
    "FILL_DEVICE", "Family", "Kernel", "Program", "Queue", "Status", "Trial", "Tuned", "bfloat16", "compile",
    "device", "devices", "empty", "fill", "from_dlpack", "gemm", "histogram", "load", "reduce",
    "scan_exclusive", "scan_inclusive", "select", "sort", "sort_pairs", "to_device", "zeros"]
