"""Packs arguments in fewer steps, where they are like those of a launch that passed every check."""
from __future__ import annotations

import struct
from ctypes import c_size_t
from typing import Any, Sequence

from numpy import ndarray

from ._arrays import Array
from ._devices import Queue
from ._values import Number, Pointer, Value

# An ndarray's address follows the object's header. Every compiled extension relies on that, through
# PyArray_DATA, and ndarray.ctypes takes several times as long.
_DATA_OFFSET, _word_at = object.__basicsize__, c_size_t.from_address


class Shortcut:
    """For kernels of numbers and pointers. It raises nothing: any doubt is left to the full checks."""

    def __init__(self, places: Sequence[tuple[int, Value]], size: int) -> None:
        self._pointers = [(i, value) for i, (_, value) in enumerate(places) if isinstance(value, Pointer)]
        self._bools = [i for i, (_, v) in enumerate(places) if isinstance(v, Number) and v.is_bool]
        self._is_possible = all(isinstance(value, (Number, Pointer)) for _, value in places)
        self._passed: set[tuple[type, ...]] = set()
        layout = "="
        for offset, value in places if self._is_possible else ():
            layout += f"{offset - struct.calcsize(layout)}x{value.code if isinstance(value, Number) else 'Q'}"
        self._pack = struct.Struct(f"{layout}{size - struct.calcsize(layout)}x").pack

    def learn(self, arguments: Sequence[Any]) -> None:
        if self._is_possible and all(type(arguments[i]) is bool for i in self._bools):
            self._passed.add(tuple(map(type, arguments)))

    def pack(self, arguments: Sequence[Any], queue: Queue) -> tuple[bytes, bool] | None:
        """Gives the block, and whether the launch has to be waited for."""
        if tuple(map(type, arguments)) not in self._passed:
            return None
        values, device, waits = list(arguments), queue.device, False
        for i, pointer in self._pointers:
            array = values[i]
            if type(array) is ndarray:
                flags, address, waits = array.flags, _word_at(id(array) + _DATA_OFFSET).value, True
                if not (flags.c_contiguous and device._takes_host_memory):
                    return None
                is_writable = flags.writeable
            elif type(array) is Array and array.device is device:
                address, is_writable = array.address, array._memory.is_writable
                array._queues.add(queue._weakly)
            elif array is None:
                values[i] = 0
                continue
            else:
                return None
            if (array.dtype is not pointer.fitted or address % pointer.target_alignment
                    or pointer.is_written and not is_writable):
                return None
            values[i] = address
        try:
            return self._pack(*values), waits
        except (struct.error, OverflowError, TypeError):
            return None
