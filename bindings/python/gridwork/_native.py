"""The C interface, under the headers' own names. tests/python/test_interface.py holds it to them."""
from __future__ import annotations

import ctypes
import enum
import functools
from ctypes import (POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_ubyte, c_uint16,
                    c_uint32, c_uint64, c_void_p)
from pathlib import Path
from typing import Any, Callable, NoReturn

GW_VERSION_MAJOR = 0
GW_FILL_DEVICE, GW_BEST_OCCUPANCY = 1, 2
GW_ARGUMENT_POINTER, GW_ARGUMENT_CONST = 1, 2
(GW_VALUE_BYTES, GW_VALUE_SIGNED, GW_VALUE_UNSIGNED, GW_VALUE_FLOAT, GW_VALUE_HALF, GW_VALUE_BFLOAT16,
 GW_VALUE_POINTER, GW_VALUE_STRUCT) = range(8)

SPELLINGS = {"detect": 0, "gridwork": 1, "cuda": 2, "hip": 3}
OPERATORS = {"add": 0, "mul": 1, "min": 2, "max": 3, "and": 4, "or": 5, "xor": 6}
GEMM_TYPES = {"float32": 0, "float64": 1, "float16": 2, "bfloat16": 3}
ELEMENTS = {"int8": 0x101, "uint8": 0x201, "int16": 0x102, "uint16": 0x202, "int32": 0x104, "uint32": 0x204,
            "int64": 0x108, "uint64": 0x208, "float32": 0x304, "float64": 0x308}


class Status(enum.IntEnum):
    """The errors of gw_status."""
    INVALID, LIMIT, NO_DEVICE, MEMORY, IMAGE, KERNEL, DRIVER, DEVICE_LOST = range(2, 10)


def fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class gw_dim(ctypes.Structure):
    _fields_ = fields(c_int64, "x y z") + fields(c_uint64, "mark")


class gw_device_info(ctypes.Structure):
    _fields_ = (fields(c_char_p, "name backend product target engine")
                + fields(c_uint64, "memory_bytes max_items_per_dispatch")
                + fields(c_uint32 * 3, "max_groups_per_dispatch max_group_size")
                + fields(c_uint32, "max_group_items max_shared_bytes subgroup_size processors "
                                   "max_items_per_processor shared_bytes_per_processor")
                + fields(c_char_p, "like"))


class gw_queue_options(ctypes.Structure):
    _fields_ = fields(c_bool, "async")


class gw_launch(ctypes.Structure):
    _fields_ = fields(gw_dim, "num_groups global_size min_global_size group_size") + [
        ("shared_bytes", c_size_t), ("params", c_char_p), ("shared_bytes_per_item", c_size_t),
        ("flags", c_uint64), ("work_size", gw_dim)]


class gw_memory_range(ctypes.Structure):
    _fields_ = [("start", c_void_p), ("bytes", c_size_t)]


Report = ctypes.CFUNCTYPE(None, c_void_p, POINTER(gw_launch), c_double)
Note = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)


class gw_tune_options(ctypes.Structure):
    _fields_ = [("max_seconds", c_double), ("other_memory", POINTER(gw_memory_range)),
                ("other_memory_count", c_size_t), ("report", Report), ("context", c_void_p), ("note", Note),
                ("verify", c_bool), ("tolerance", c_double), ("abs_tolerance", c_double),
                ("cache", c_char_p)]


class gw_value(ctypes.Structure):
    _fields_ = (fields(c_char_p, "name") + fields(c_uint64, "offset bytes count") + fields(c_uint32, "parts")
                + fields(c_uint16, "kind points_to_const"))


class gw_argument(ctypes.Structure):
    _fields_ = (fields(c_char_p, "name type") + fields(c_uint32, "offset bytes alignment flags")
                + fields(POINTER(gw_value), "values"))


class gw_compile_options(ctypes.Structure):
    _fields_ = (fields(POINTER(c_char_p), "definitions include_folders flags") + fields(c_int, "spelling")
                + fields(c_char_p, "name"))


class gw_gemm_shape(ctypes.Structure):
    _fields_ = (fields(c_size_t, "m n k")
                + fields(c_bool, "transpose_a transpose_b column_major broadcast_a broadcast_b own_kernel")
                + fields(c_size_t, "lda ldb ldc batch_count stride_a stride_b stride_c"))


# The result, then the arguments: a pointer, a text, a size_t, an int or enum, and rarer ones.
TYPES: dict[str, Any] = {
    "p": c_void_p, "t": c_char_p, "z": c_size_t, "i": c_int, "bool": c_bool, "byte": c_ubyte,
    "int64": c_int64, "double": c_double, "dim": gw_dim, "argument": POINTER(gw_argument)}
FUNCTIONS = {
    "gridwork": dict(
        gw_version="t", gw_last_error="t", gw_make_dim="dim int64 int64 int64", gw_device_find="p t",
        gw_device_find_for_rank="p t i", gw_device_count="z", gw_device_at="p z",
        gw_device_get_info_sized="i p p z", gw_device_takes_host_memory="bool p",
        gw_queue_create_sized="p p p z", gw_queue_wrap="p p p", gw_queue_native="p p", gw_queue_destroy="i p",
        gw_queue_wait="i p", gw_alloc="p p z", gw_free="i p", gw_copy="i p p p z", gw_fill="i p p byte z",
        gw_variable_address="p p p t p", gw_launch_kernel_sized="i p p p z p z",
        gw_tune_kernel_sized="i p p p p z p z p z", gw_kernel_name="t p", gw_kernel_family="t p",
        gw_kernel_argument_count="z p", gw_kernel_argument_bytes="z p", gw_kernel_argument="argument p z",
        gw_kernel_variant_count="z p", gw_kernel_variant_params="t p z"),
    "gridwork_compile": dict(
        gw_program_compile_sized="p p t p z", gw_program_compile_file_sized="p p t p z", gw_compile_log="t",
        gw_program_open="p t", gw_program_save="i p t", gw_program_destroy="i p",
        gw_program_was_cached="bool p", gw_program_kernel_count="z p", gw_program_kernel_at="p p z"),
    "gridwork_algorithms": dict(
        gw_array_fill_typed="i p i p p z", gw_array_reduce_typed="i p i p p z i",
        gw_array_scan_inclusive_typed="i p i p p z i", gw_array_scan_exclusive_typed="i p i p p z i",
        gw_array_sort_typed="i p i p z", gw_array_sort_pairs_typed="i p i p z p z",
        gw_array_select_typed="i p i p i p p i p z", gw_array_histogram_typed="i p i p z i p z",
        gw_gemm_sized="i p p z i i double p p double p")}


@functools.lru_cache(maxsize=None)
def library(name: str) -> ctypes.CDLL:
    """A wheel holds a prefix of its own. Otherwise this folder is LIBRARIES/gridwork/python/gridwork."""
    here, file = Path(__file__).absolute().parent, f"lib{name}.so.{GW_VERSION_MAJOR}"
    path = next(here.glob(f"prefix/lib*/**/{file}"), here.resolve().parent.parent.parent / file)
    try:
        loaded = ctypes.CDLL(str(path))
    except OSError as error:
        raise ImportError(f"{error}. Install Gridwork with pip or CMake, and import that copy.") from None
    for symbol, prototype in FUNCTIONS[name].items():
        function = getattr(loaded, symbol)
        function.restype, *arguments = (TYPES[word] for word in prototype.split())
        function.argtypes = arguments
    return loaded


core = library("gridwork")


class Error(RuntimeError):
    """A failure of the library. `status` equals a Status, or is None where the call has none."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def text(value: bytes) -> str:
    return value.decode(errors="replace")


def c_text(name: str, value: str) -> bytes:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a str, not {type(value).__name__}")
    if "\0" in value:
        raise ValueError(f"{name} holds a NUL character")
    return value.encode(errors="surrogateescape")


def check(status: int) -> None:
    if status:
        raise Error(text(core.gw_last_error()), status)


def created(address: int | None) -> int:
    if not address:
        raise Error(text(core.gw_last_error()))
    return address


class Handle:
    """Releases a C object once nothing refers to it. An exit handler could do so while it is still in use."""

    def __init__(self, address: int, release: Callable[[int], object]) -> None:
        self.address, self._release = address, release

    def __del__(self) -> None:
        address, self.address = self.address, 0
        self._release(address)

    def __reduce__(self) -> NoReturn:
        raise TypeError("Gridwork's queues, arrays and programs cannot be pickled or deeply copied")
