"""Runs one call on a queue, with its arrays where the device can reach them."""
from __future__ import annotations

import struct
from typing import Any, Callable, NamedTuple, Union

import numpy as np

from . import _dlpack
from ._arrays import Array, allocate
from ._devices import Queue
from ._dtypes import HostArray
from ._native import check, core

AnyArray = Union[Array, HostArray]
ADDRESS = struct.Struct("P")


class HostRange(NamedTuple):
    start: int
    end: int
    alignment: int
    is_written: bool
    offset: int  # of its pointer in the block


class Call:
    """A block of arguments, and what its pointers lead to."""
    __slots__ = "queue", "block", "stages", "waits", "staged", "foreign", "kept"

    def __init__(self, queue: Queue, block: Any, stages: bool = False) -> None:
        if not isinstance(queue, Queue):
            raise TypeError(f"queue must be a Queue, not {type(queue).__name__}")
        self.queue, self.block = queue, block
        self.stages = stages or not queue.device._takes_host_memory
        self.waits = False  # as it must where any memory is not an Array's
        self.staged: list[HostRange] = []
        self.foreign: list[Array] = []  # written, and not allocated by Gridwork
        self.kept: list[object] = []

    def adopt(self, name: str, value: Any) -> AnyArray:
        """Gives any kind of array as one of two, with no copy."""
        if isinstance(value, (Array, np.ndarray)):
            return value
        if not hasattr(value, "__dlpack__"):
            raise TypeError(f"{name} must be an array, not {type(value).__name__}")
        try:
            memory, is_on_host = _dlpack.borrow(value, self.queue)
        except (BufferError, RuntimeError, TypeError, ValueError) as error:
            raise ValueError(f"{name} cannot be shared through DLPack: {error}") from error
        self.waits = True
        self.kept.append(memory)
        return memory.as_numpy() if is_on_host else Array(self.queue.device, memory, is_foreign=True)

    def place(self, name: str, array: AnyArray, offset: int, alignment: int, is_written: bool) -> None:
        """Puts the array's address in the block."""
        if isinstance(array, Array):
            device = self.queue.device
            if array.device._hardware != device._hardware:
                raise ValueError(f"{name} is on {array.device.name}, and the queue on {device.name}")
            address, is_writable = array.address, array._memory.is_writable
            array._queues.add(self.queue._weakly)
            if is_written and array._is_foreign:
                self.foreign.append(array)
        else:
            flags = array.flags
            if array.dtype.hasobject:
                raise TypeError(f"{name} holds Python objects")
            if not flags.c_contiguous:
                raise ValueError(f"{name} is transposed or in Fortran's order; pass numpy.ascontiguousarray "
                                 "of it, or its .T if the kernel reads it by columns" if flags.f_contiguous
                                 else f"{name} is a strided view; pass numpy.ascontiguousarray of it")
            address, is_writable, self.waits = array.ctypes.data, flags.writeable, True
            if self.stages:
                self.staged.append(HostRange(address, address + array.nbytes, alignment, is_written, offset))
        if is_written and not is_writable:
            raise ValueError(f"{name} is read-only, and may be written: it is not a pointer to const")
        if address % alignment and array.nbytes:
            raise ValueError(f"{name} is not aligned to {alignment} bytes")
        ADDRESS.pack_into(self.block, offset, address)

    def _stage(self) -> list[tuple[int, int, int]]:
        """Copies the host's arrays in, and gives the copies out. Those that overlap share an allocation. The
        rest get exactly their own size, so that the check device sees an overrun by one element."""
        groups: list[list[HostRange]] = []
        end = 0
        for part in sorted(self.staged):
            if part.start >= end:
                groups.append([])
            groups[-1].append(part)
            end = max(end, part.end)
        results: list[tuple[int, int, int]] = []
        for group in groups:
            start, end = group[0].start, max(part.end for part in group)
            lead = start % max(part.alignment for part in group)
            memory = allocate(self.queue.device, lead + end - start)
            self.kept.append(memory)
            shift = memory.address + lead - start
            core.gw_copy(self.queue._handle.address, start + shift, start, end - start)
            for part in group:
                ADDRESS.pack_into(self.block, part.offset, part.start + shift)
            results += {(p.start, p.start + shift, p.end - p.start) for p in group if p.is_written}
        return results

    def run(self, submit: Callable[[int], Any], keeps_results: bool = True) -> None:
        """`submit` is given the C queue, and may read the block. The queue keeps any refusal for the wait."""
        queue, status = self.queue._handle.address, 1
        with self.queue._lock:
            try:
                results = self._stage() if self.staged else []
                status = submit(queue)
                for result in results if keeps_results else ():
                    core.gw_copy(queue, *result)
            finally:  # even after an interrupt, as the queue may be using the host's memory
                try:
                    if status or self.waits:
                        check(core.gw_queue_wait(queue))
                finally:
                    self.kept.clear()  # now, as a traceback may keep the call for long
            check(status)
