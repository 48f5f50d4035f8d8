"""Arrays in a device's memory."""
from __future__ import annotations

import math
import operator
import weakref
from typing import TYPE_CHECKING, Any, Sequence, Union

import numpy as np

from . import _dlpack
from ._devices import Device, DeviceLike, Queue, device as find_device
from ._dtypes import HostArray, name_of
from ._native import Handle, core, created

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike

Shape = Union[int, Sequence[int]]


def allocate(device: Device, size: int) -> Handle:
    return Handle(created(core.gw_alloc(device._address, size)), core.gw_free)


class Array:
    """A contiguous array on a device, from empty, zeros, to_device or from_dlpack. It is freed with the last
    reference to it, once the device's queues have ended their work."""

    def __init__(self, device: Device, memory: _dlpack.Tensor, is_foreign: bool = False) -> None:
        self.device, self.address = device, memory.address
        self.shape, self.dtype = memory.shape, memory.dtype
        self.size = math.prod(self.shape)
        self.nbytes = self.size * self.dtype.itemsize
        self._memory, self._is_foreign = memory, is_foreign
        self._queues: set[weakref.ref[Queue]] = set()  # those that were given it, or a slice of it

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    def __getitem__(self, rows: slice) -> Array:
        """A view of a range of the first axis."""
        if not isinstance(rows, slice) or rows.step not in (None, 1):
            raise TypeError("a device array takes only a slice with no step; numpy() gives its elements")
        kept = range(len(self))[rows]
        address = self.address + kept.start * (self.nbytes // max(len(self), 1))
        memory = _dlpack.Tensor(address, (len(kept), *self.shape[1:]), self.dtype, self._memory.is_writable,
                                self._memory.owner)
        view = Array(self.device, memory, self._is_foreign)
        view._queues = self._queues
        return view

    def __setitem__(self, rows: slice, values: ArrayLike) -> None:
        """Copies from the host. The values are cast and broadcast as by numpy.copyto."""
        view = self[rows]
        if not view._memory.is_writable:
            raise ValueError("the array is read-only")
        host = np.empty(view.shape, view.dtype)
        np.copyto(host, values)
        view._copy(view.address, host.ctypes.data)

    def numpy(self) -> HostArray:
        """A copy on the host, after the work of each queue that was given the array."""
        host = np.empty(self.shape, self.dtype)
        self._copy(host.ctypes.data, self.address)
        return host

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        if copy is False:
            raise ValueError("a device array reaches NumPy only as a copy, or through from_dlpack")
        return np.asarray(self.numpy(), dtype)

    def _wait(self) -> None:
        for reference in list(self._queues):
            queue = reference()
            if queue:
                queue.wait()
            else:
                self._queues.discard(reference)

    def _copy(self, to: int, source: int) -> None:
        self._wait()
        queue = self.device.queue
        with queue._lock, queue:  # whose wait raises a refusal too
            core.gw_copy(queue._handle.address, to, source, self.nbytes)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.place_of(self.device)

    def __dlpack__(self, *, stream: int | None = None, max_version: tuple[int, int] | None = None,
                   dl_device: tuple[int, int] | None = None, copy: bool | None = None) -> object:
        """Waits for the work on the array, which makes it ready for any stream."""
        own = self.__dlpack_device__()
        place = own if dl_device is None else (int(dl_device[0]), dl_device[1])
        if place == (_dlpack.CPU, 0) and (copy or place != own and copy is None):
            host = self.numpy()
            memory = _dlpack.Tensor(host.ctypes.data, self.shape, self.dtype, True, host)
            return _dlpack.lend(memory, place, max_version, True)
        if place != own or copy or own[0] == _dlpack.OTHER:
            raise BufferError(f"cannot export an array on {self.device.name} like that; numpy() copies it")
        if stream != -1:
            self._wait()
        return _dlpack.lend(self._memory, place, max_version, False)

    def __repr__(self) -> str:
        return f"<gridwork.Array {self.shape} of {name_of(self.dtype)} on {self.device.name}>"


def empty(shape: Shape, dtype: DTypeLike, device: DeviceLike = None) -> Array:
    """An array whose elements are not set."""
    found, element = find_device(device), np.dtype(dtype)
    axes = tuple(map(operator.index, shape if isinstance(shape, Sequence) else [shape])) + element.shape
    size = math.prod(axes) * element.base.itemsize
    if min(axes, default=0) < 0 or size >= 2**63:
        raise ValueError(f"shape is out of range: {shape}")
    if element.hasobject:
        raise TypeError("a device cannot hold Python objects")
    owner = allocate(found, size)
    return Array(found, _dlpack.Tensor(owner.address, axes, element.base, True, owner))


def zeros(shape: Shape, dtype: DTypeLike, device: DeviceLike = None) -> Array:
    array = empty(shape, dtype, device)
    queue = array.device.queue
    with queue._lock, queue:
        core.gw_fill(queue._handle.address, array.address, 0, array.nbytes)
    return array


def to_device(values: ArrayLike, device: DeviceLike = None, dtype: DTypeLike | None = None) -> Array:
    """A copy of an array on the host, in C's order."""
    host = np.asarray(values, dtype, order="C")
    array = empty(host.shape, host.dtype, device)
    array._copy(array.address, host.ctypes.data)
    return array


def from_dlpack(source: Any, device: DeviceLike = None) -> Array:
    """Shares another library's array, after that library's work so far. Launches on it then do not wait, so
    wait for their queue before the other library uses it again."""
    queue = find_device(device).queue
    memory, is_on_host = _dlpack.borrow(source, queue)
    if is_on_host and queue.device.info.backend != "cpu":
        raise BufferError(f"{queue.device.name} cannot share the host's memory; to_device copies it")
    queue.wait()
    # Freeing waits for the device's queues, so this keeps the capsule until no kernel uses its memory.
    free, capsule = core.gw_free, memory.owner
    memory.owner = Handle(created(core.gw_alloc(queue.device._address, 0)), lambda own: (free(own), capsule))
    return Array(queue.device, memory, is_foreign=True)
