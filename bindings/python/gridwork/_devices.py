"""Devices and their queues."""
from __future__ import annotations

import ctypes
import operator
import os
import threading
import warnings
import weakref
from typing import NamedTuple, Union

from ._native import Handle, c_text, check, core, created, gw_device_info, gw_queue_options, text


class DeviceInfo(NamedTuple):
    """The fields of gw_device_info."""
    name: str
    backend: str
    product: str
    target: str
    engine: str
    memory_bytes: int
    max_items_per_dispatch: int
    max_groups_per_dispatch: tuple[int, int, int]
    max_group_size: tuple[int, int, int]
    max_group_items: int
    max_shared_bytes: int
    subgroup_size: int
    processors: int
    max_items_per_processor: int
    shared_bytes_per_processor: int
    like: str


class Device:
    """Comes from device() or devices(). Equal names give the same object."""

    def __init__(self, address: int) -> None:
        info = gw_device_info()
        check(core.gw_device_get_info_sized(address, ctypes.byref(info), ctypes.sizeof(info)))
        values = [getattr(info, name) for name in DeviceInfo._fields]
        self.info = DeviceInfo._make(
            text(v) if isinstance(v, bytes) else v if isinstance(v, int) else tuple(v) for v in values)
        self.name = self.info.name
        self._address = address
        self._takes_host_memory: bool = core.gw_device_takes_host_memory(address)
        # Options do not change whose memory it is, except that each check device keeps its own.
        self._hardware = self.name if self.info.backend == "check" else self.name.partition(",")[0]
        self._queue: Queue | None = None

    @property
    def queue(self) -> Queue:
        """The queue of the calls that name none."""
        if self._queue is None:
            made = Queue(self)
            self._queue = self._queue or made  # another thread may have been quicker
        return self._queue

    def __repr__(self) -> str:
        return f"<gridwork.Device {self.name}: {self.info.product}>"


DeviceLike = Union[Device, str, None]
_devices: dict[int, Device] = {}


def _device_at(address: int | None) -> Device:
    address = created(address)
    return _devices.get(address) or _devices.setdefault(address, Device(address))


def device(name: DeviceLike = None, *, rank: int | None = None) -> Device:
    """Finds a device, such as "cuda:1" or "cpu,like=mi300x". None means GW_DEVICE, else the best one present.

    The processes of one machine, each with its `rank`, take the devices that the name covers in turn.
    """
    if isinstance(name, Device):
        return name
    wanted = None if name is None else c_text("a device's name", name)
    if rank is None:
        return _device_at(core.gw_device_find(wanted))
    if not 0 <= operator.index(rank) < 2**31:
        raise ValueError(f"rank is out of range: {rank}")
    return _device_at(core.gw_device_find_for_rank(wanted, rank))


def devices() -> list[Device]:
    """Those present, GPUs first."""
    return [_device_at(core.gw_device_at(i)) for i in range(core.gw_device_count())]


_find_device = device
_queues: weakref.WeakSet[Queue] = weakref.WeakSet()


class Queue:
    """Runs work in order. As a context manager, it waits at the end.

    `asynchronous` gives a CPU's queue a thread; a GPU's always is. `stream` is a cudaStream_t or hipStream_t
    to work on, which must outlive the queue.
    """

    def __init__(self, device: DeviceLike = None, *, asynchronous: bool = False,
                 stream: int | None = None) -> None:
        self.device = _find_device(device)
        options, process = gw_queue_options(asynchronous), os.getpid()

        def destroy(address: int, library: ctypes.CDLL = core) -> None:
            if library.gw_queue_destroy(address) and os.getpid() == process:
                warnings.warn(f"nothing waited for a queue that failed: {text(library.gw_last_error())}",
                              RuntimeWarning)

        self._handle = Handle(created(
            core.gw_queue_create_sized(self.device._address, ctypes.byref(options), ctypes.sizeof(options))
            if stream is None else core.gw_queue_wrap(self.device._address, operator.index(stream))), destroy)
        # Held from a call's first work to its wait, so that no other thread is handed its failure.
        self._lock = threading.RLock()
        self._weakly = weakref.ref(self)
        _queues.add(self)

    @property
    def stream(self) -> int:
        """Its cudaStream_t or hipStream_t; 0 on a CPU."""
        return core.gw_queue_native(self._handle.address) or 0

    def wait(self) -> None:
        """Blocks until all work so far has ended, and raises its first failure."""
        with self._lock:
            check(core.gw_queue_wait(self._handle.address))

    def __enter__(self) -> Queue:
        return self

    def __exit__(self, *exception: object) -> None:
        self.wait()

    def __repr__(self) -> str:
        return f"<gridwork.Queue on {self.device.name}>"


def _after_fork() -> None:
    """Another thread may have been in a call, which the child will never see the end of."""
    for queue in _queues:
        queue._lock = threading.RLock()
    for found in _devices.values():
        found._queue = None


os.register_at_fork(after_in_child=_after_fork)
