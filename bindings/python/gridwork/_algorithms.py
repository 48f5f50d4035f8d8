"""The calls of gridwork/algorithms.h. They take the arrays that a kernel does, and wait when a launch would.

They run on `queue`, else on the device of their first Array, else on the default device. A new result is an
Array where the input is on the device, and NumPy's otherwise.
"""
from __future__ import annotations

import ctypes
from typing import Any, Collection

import numpy as np

from . import _native as c
from ._arrays import Array, empty
from ._calls import ADDRESS, AnyArray, Call
from ._devices import Queue, device
from ._dtypes import name_of
from ._values import Number

ELEMENTS = {**c.ELEMENTS, "bool": c.ELEMENTS["uint8"]}
NUMBERS = [name for name in c.ELEMENTS if name.endswith(("32", "64"))]
INTEGERS = [name for name in ELEMENTS if not name.startswith("float")]


class _Operand(int):
    """The place of an array's address in the block, which staging may yet change."""


class _Routine(Call):
    def __init__(self, name: str, queue: Queue | None, *arrays: object) -> None:
        queue = queue or device(next((a.device for a in arrays if isinstance(a, Array)), None)).queue
        super().__init__(queue, (ctypes.c_void_p * 4)())
        self.name, self.count = name, 0

    def take(self, name: str, value: Any, types: Collection[str] | None = NUMBERS,
             size: int | None = None) -> AnyArray:
        array = self.adopt(f"{self.name}: {name}", value)
        if types and name_of(array.dtype) not in types:
            raise TypeError(f"{self.name}: {name} must be an array of {' or '.join(types)}, "
                            f"not {name_of(array.dtype)}")
        if size is not None and array.size != size:
            raise ValueError(f"{self.name}: {name} must have {size} elements, not {array.size}")
        return array

    def like(self, array: AnyArray, shape: tuple[int, ...], dtype: Any) -> AnyArray:
        return empty(shape, dtype, self.queue.device) if isinstance(array, Array) else np.empty(shape, dtype)

    def operand(self, name: str, array: AnyArray, is_written: bool = False) -> _Operand:
        self.place(f"{self.name}: {name}", array, self.count * ADDRESS.size, array.dtype.itemsize, is_written)
        self.count += 1
        return _Operand(self.count - 1)

    def submit(self, symbol: str, *arguments: object) -> None:
        function, block = getattr(c.library("gridwork_algorithms"), symbol), self.block
        self.run(lambda on: function(on, *(block[a] if isinstance(a, _Operand) else a for a in arguments)))


def _element(array: AnyArray) -> int:
    return ELEMENTS[array.dtype.name]


def _operator(op: str) -> int:
    if op not in c.OPERATORS:
        raise ValueError(f"op must be one of {', '.join(c.OPERATORS)}, not {op!r}")
    return c.OPERATORS[op]


def fill(out: Any, value: float, *, queue: Queue | None = None) -> None:
    call = _Routine("fill", queue, out)
    out, element = call.take("out", out), Call(call.queue, ctypes.create_string_buffer(8))
    Number(out.dtype).store(element, 0, "fill: value", value)
    call.submit("gw_array_fill_typed", _element(out), call.operand("out", out, True), element.block, out.size)


def reduce(values: Any, op: str = "add", *, out: Any = None, queue: Queue | None = None) -> Any:
    """Gives a number, or else `out`, which has one element. `op` is add, mul, min, max, and, or or xor."""
    call = _Routine("reduce", queue, values, out)
    values = call.take("values", values)
    result = np.empty((), values.dtype) if out is None else call.take("out", out, [values.dtype.name], 1)
    call.submit("gw_array_reduce_typed", _element(values), call.operand("out", result, True),
                call.operand("values", values), values.size, _operator(op))
    return np.asarray(result)[()] if out is None else out


def _scan(name: str, values: Any, op: str, out: Any, queue: Queue | None) -> Any:
    call = _Routine(name, queue, values, out)
    values = call.take("values", values)
    out = call.like(values, values.shape, values.dtype) if out is None else out
    result = call.take("out", out, [values.dtype.name], values.size)
    call.submit(f"gw_array_{name}_typed", _element(values), call.operand("out", result, True),
                call.operand("values", values), values.size, _operator(op))
    return out


def scan_inclusive(values: Any, op: str = "add", *, out: Any = None, queue: Queue | None = None) -> Any:
    """Element i combines values[0] to values[i]. `out` may be `values`."""
    return _scan("scan_inclusive", values, op, out, queue)


def scan_exclusive(values: Any, op: str = "add", *, out: Any = None, queue: Queue | None = None) -> Any:
    """The same, one place later, after the identity."""
    return _scan("scan_exclusive", values, op, out, queue)


def sort(keys: Any, *, queue: Queue | None = None) -> None:
    """In place, rising."""
    call = _Routine("sort", queue, keys)
    keys = call.take("keys", keys)
    call.submit("gw_array_sort_typed", _element(keys), call.operand("keys", keys, True), keys.size)


def sort_pairs(keys: Any, values: Any, *, queue: Queue | None = None) -> None:
    """In place. Each value moves with its key, and equal keys keep their order."""
    call = _Routine("sort_pairs", queue, keys, values)
    keys = call.take("keys", keys)
    values = call.take("values", values, None, keys.size)
    if values.dtype.itemsize not in (4, 8):
        raise TypeError(f"sort_pairs: values must have elements of 4 or 8 bytes, not {name_of(values.dtype)}")
    call.submit("gw_array_sort_pairs_typed", _element(keys), call.operand("keys", keys, True),
                values.dtype.itemsize, call.operand("values", values, True), keys.size)


def select(values: Any, flags: Any, *, queue: Queue | None = None) -> Any:
    """The values whose flag is not zero, in order."""
    call = _Routine("select", queue, values, flags)
    values = call.take("values", values)
    flags = call.take("flags", flags, INTEGERS, values.size)
    out, count = call.like(values, (values.size,), values.dtype), np.empty((), np.uint64)
    call.submit("gw_array_select_typed", _element(values), call.operand("out", out, True), _element(count),
                call.operand("count", count, True), call.operand("values", values), _element(flags),
                call.operand("flags", flags), values.size)
    return out[:int(count)]


def histogram(indices: Any, bins: int, *, out: Any = None, queue: Queue | None = None) -> Any:
    """Counts the indices that equal each of 0 to bins - 1, as int64 unless `out` is of another type."""
    call = _Routine("histogram", queue, indices, out)
    indices = call.take("indices", indices, INTEGERS)
    out = call.like(indices, (bins,), np.int64) if out is None else out
    counts = call.take("out", out, [name for name in NUMBERS if name in INTEGERS], bins)
    call.submit("gw_array_histogram_typed", _element(counts), call.operand("out", counts, True), counts.size,
                _element(indices), call.operand("indices", indices), indices.size)
    return out


def gemm(a: Any, b: Any, *, out: Any = None, alpha: float = 1, beta: float = 0, transpose_a: bool = False,
         transpose_b: bool = False, queue: Queue | None = None) -> Any:
    """Gives alpha * a @ b + beta * out. Either matrix may have a first axis for a batch."""
    call = _Routine("gemm", queue, a, b, out)
    a = call.take("a", a, c.GEMM_TYPES)
    kind = name_of(a.dtype)
    b = call.take("b", b, [kind])
    if {len(a.shape), len(b.shape)} - {2, 3}:
        raise ValueError(f"gemm: a and b must have 2 or 3 axes, not the shapes {a.shape} and {b.shape}")
    m, k = a.shape[-2:][::-1 if transpose_a else 1]
    depth, n = b.shape[-2:][::-1 if transpose_b else 1]
    batch = a.shape[:-2] or b.shape[:-2]
    if k != depth or b.shape[:-2] not in ((), batch):
        raise ValueError(f"gemm: the shapes of a and b do not agree: {a.shape} and {b.shape}")
    if out is None and beta:
        raise ValueError("gemm: beta needs out")
    out = call.like(a, (*batch, m, n), a.dtype) if out is None else out
    result = call.take("out", out, [kind, "float32"] if a.dtype.itemsize == 2 else [kind])
    if result.shape != (*batch, m, n):
        raise ValueError(f"gemm: out must have the shape {(*batch, m, n)}, not {result.shape}")
    # To C, a batch of 0 means one product.
    shape = c.gw_gemm_shape(m if result.size else 0, n, k, transpose_a, transpose_b, batch_count=sum(batch),
                            broadcast_a=len(a.shape) == 2, broadcast_b=len(b.shape) == 2)
    call.submit("gw_gemm_sized", ctypes.byref(shape), ctypes.sizeof(shape), c.GEMM_TYPES[kind],
                c.GEMM_TYPES[name_of(result.dtype)], float(alpha), call.operand("a", a), call.operand("b", b),
                float(beta), call.operand("out", result, True))
    return out
