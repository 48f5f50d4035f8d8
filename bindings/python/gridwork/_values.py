"""The types of a kernel's arguments. Each checks a Python value, and stores it in a call's block."""
from __future__ import annotations

import struct
from typing import Any, Iterator, Mapping, Protocol, Sequence

import numpy as np

from . import _native as c
from ._calls import ADDRESS, Call
from ._dtypes import DType, bfloat16, fits, name_of


class Value(Protocol):
    dtype: DType
    alignment: int

    def store(self, call: Call, offset: int, name: str, value: Any) -> None:
        """Raises an error that starts with `name` where the value does not suit."""


class Number:
    def __init__(self, dtype: DType, is_bool: bool = False) -> None:
        self.dtype, self.alignment, self.is_bool = dtype, dtype.itemsize, is_bool
        self._takes: Any = (float, int, np.floating, np.integer) if dtype.kind == "f" else (int, np.integer)
        self.code = {"l": "q", "L": "Q"}.get(dtype.char, dtype.char)  # the struct module's

    def store(self, call: Call, offset: int, name: str, value: Any) -> None:
        if not isinstance(value, self._takes):
            if not isinstance(value, np.bool_):
                wanted = "a real number" if self.dtype.kind == "f" else "an integer"
                raise TypeError(f"{name} must be {wanted}, not {type(value).__name__}")
            value = bool(value)
        try:
            if not self.is_bool or 0 <= value <= 1:
                return struct.pack_into("=" + self.code, call.block, offset, value)
        except (struct.error, OverflowError):
            pass
        raise OverflowError(f"{name} is out of range for {'bool' if self.is_bool else self.dtype}: {value}")


class BFloat16:
    dtype, alignment, _single = bfloat16, 2, Number(np.dtype(np.float32))

    def store(self, call: Call, offset: int, name: str, value: Any) -> None:
        wide = Call(call.queue, bytearray(4))
        self._single.store(wide, 0, name, value)
        bits, = struct.unpack("=I", wide.block)
        rounded = 0x7fc0 if value != value else (bits + 0x7fff + (bits >> 16 & 1)) >> 16
        if rounded & 0x7fff == 0x7f80 and bits != rounded << 16:
            raise OverflowError(f"{name} is out of range for bfloat16: {value}")
        struct.pack_into("=H", call.block, offset, rounded)


class Bytes:
    """A union, or another type that is not described."""

    def __init__(self, size: int) -> None:
        self.dtype: DType = np.dtype(f"V{size}")
        self.alignment = 1

    def store(self, call: Call, offset: int, name: str, value: Any) -> None:
        if not isinstance(value, bytes) or len(value) != self.dtype.itemsize:
            raise TypeError(f"{name} must be {self.dtype.itemsize} bytes")
        struct.pack_into(f"{len(value)}s", call.block, offset, value)


class Compound:
    """A struct, or an array within one. It takes a sequence, or the members by name."""

    def __init__(self, dtype: DType, members: Sequence[tuple[str, int, Value]]) -> None:
        self.dtype, self._members = dtype, members
        self.alignment = max((member.alignment for _, _, member in members), default=1)
        # The description has no alignments, and the vectors of two and four have their size's.
        if dtype.names in (("x", "y"), ("x", "y", "z", "w")):
            self.alignment = min(dtype.itemsize & -dtype.itemsize, 16)

    def store(self, call: Call, offset: int, name: str, value: Any) -> None:
        if isinstance(value, bytes):  # the way to any member of a union but the first
            return Bytes(self.dtype.itemsize).store(call, offset, name, value)
        names = [member[0] for member in self._members]
        if isinstance(value, np.ndarray):
            value = value[()] if value.ndim == 0 else list(value.ravel() if self.dtype.shape else value)
        if isinstance(value, np.void) and value.dtype.names:
            value = {key: value[key] for key in value.dtype.names}
        if isinstance(value, Mapping) and set(value) == set(names):
            value = [value[key] for key in names]
        if not isinstance(value, (tuple, list)) or len(value) != len(names):
            raise TypeError(f"{name} must be a sequence of {len(names)} values"
                            + (f", or a dict of {', '.join(names)}" if self.dtype.names else ""))
        call.kept.append(value)
        for (key, place, member), part in zip(self._members, value):
            member.store(call, offset + place, name + (f".{key}" if self.dtype.names else f"[{key}]"), part)


class Pointer:
    dtype: DType = np.dtype(np.uintp)
    alignment = ADDRESS.size

    def __init__(self, target: Value | None, is_written: bool) -> None:
        self.target, self.is_written = target, is_written
        self.target_alignment = target.alignment if target else 1
        self.fitted: DType | None = None  # the last dtype that fitted, whatever the array's shape

    def store(self, call: Call, offset: int, name: str, value: Any) -> None:
        if value is None:
            return
        array = call.adopt(name, value)
        if array.dtype is not self.fitted and not array.dtype.hasobject:
            if self.target is None or fits(array.dtype, (), self.target.dtype):
                self.fitted = array.dtype
            elif not fits(array.dtype, array.shape, self.target.dtype):
                raise TypeError(f"{name} must be an array of {name_of(self.target.dtype)}, "
                                f"not one of {name_of(array.dtype)} and shape {array.shape}")
        call.place(name, array, offset, self.target_alignment, self.is_written)


def _parts(table: Any, index: int) -> Iterator[int]:
    part = index + 1
    while part <= index + table[index].parts:
        yield part
        part += 1 + table[part].parts


def _read(table: Any, index: int) -> Value:
    entry = table[index]
    value: Value
    letter = {c.GW_VALUE_SIGNED: "i", c.GW_VALUE_UNSIGNED: "u", c.GW_VALUE_FLOAT: "f", c.GW_VALUE_HALF: "f"}
    if entry.kind in letter:
        value = Number(np.dtype(f"{letter[entry.kind]}{entry.bytes}"))
    elif entry.kind == c.GW_VALUE_BFLOAT16:
        value = BFloat16()
    elif entry.kind == c.GW_VALUE_POINTER:
        value = Pointer(_read(table, index + 1) if entry.parts else None, not entry.points_to_const)
    elif entry.kind == c.GW_VALUE_STRUCT:
        members = [(c.text(table[i].name) or f"_{i}", table[i].offset, _read(table, i))
                   for i in _parts(table, index) if table[i].count]
        names = [name for name, _, _ in members]
        # A class may hide a member of its base.
        members = [(m[0] + "_" * names[i + 1:].count(m[0]), m[1], m[2]) for i, m in enumerate(members)]
        layout: Any = {"names": [m[0] for m in members], "offsets": [m[1] for m in members],
                       "formats": [m[2].dtype for m in members], "itemsize": entry.bytes}
        value = Compound(np.dtype(layout), members)
    else:
        value = Bytes(entry.bytes)
    if entry.count == 1:
        return value
    return Compound(np.dtype((value.dtype, (entry.count,))),
                    [(str(i), i * entry.bytes, value) for i in range(entry.count)])


def read_type(argument: c.gw_argument) -> Value:
    if c.text(argument.type).replace("const", "").strip() in ("bool", "_Bool"):
        return Number(np.dtype(np.uint8), is_bool=True)
    if argument.values:
        return _read(argument.values, 0)
    if argument.flags & c.GW_ARGUMENT_POINTER:
        return Pointer(None, not argument.flags & c.GW_ARGUMENT_CONST)
    return Bytes(argument.bytes)
