"""Decides whether an array's elements are those that a kernel declares."""
from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    DType = np.dtype[Any]
    HostArray = np.ndarray[Any, Any]
else:
    DType, HostArray = np.dtype, np.ndarray

# NumPy has none. This one only holds the bits; that of ml_dtypes, which JAX uses, is taken too.
bfloat16: DType = np.dtype([("bfloat16_bits", np.uint16)])


def name_of(dtype: DType) -> str:
    return "bfloat16" if dtype == bfloat16 else str(dtype)


def _members(dtype: DType) -> dict[str, Any]:
    return {} if dtype == bfloat16 else dict(dtype.fields or {})


def _is_same(given: DType, wanted: DType) -> bool:
    if given.itemsize != wanted.itemsize:
        return False
    given, wanted = given.base, wanted.base
    theirs, ours = _members(given), _members(wanted)
    if ours:
        return given.itemsize == wanted.itemsize and all(
            name in theirs and theirs[name][1] == offset and _is_same(theirs[name][0], dtype)
            for name, (dtype, offset) in ours.items())
    is_union = wanted.kind == "V" and not wanted.names
    # A kernel's description does not tell a bool from a byte.
    return is_union or name_of(given) == name_of(wanted) or (given == np.bool_ and wanted == np.uint8)


def _numbers(dtype: DType) -> list[DType]:
    base, members = dtype.base, _members(dtype.base)
    inner = [number for member, _ in members.values() for number in _numbers(member)] if members else [base]
    return inner * (dtype.itemsize // max(base.itemsize, 1))


def fits(given: DType, shape: tuple[int, ...], wanted: DType) -> bool:
    """A struct needs the same members in the same places. One of a single type of number and no padding,
    such as a float4, may also lie along the last axis of a plain array."""
    if _is_same(given, wanted):
        return True
    if not (_members(wanted) or wanted.shape):
        return False
    row_bytes = given.itemsize * (shape[-1] if shape else 1)
    if given.kind == "c" and given.isnative:
        given = np.dtype(f"f{given.itemsize // 2}")
    if wanted.shape and _is_same(given, wanted.base):
        return row_bytes % wanted.itemsize == 0
    numbers = _numbers(wanted)
    return (len(numbers) * given.itemsize == wanted.itemsize and row_bytes % wanted.itemsize == 0
            and all(_is_same(given, number) for number in set(numbers)))
