"""Reads and writes the capsules of DLPack, versioned or not."""
from __future__ import annotations

import ctypes
import dataclasses
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p
from typing import Any

import numpy as np

from ._devices import Device, Queue
from ._dtypes import DType, HostArray, bfloat16, name_of
from ._native import fields

CPU, CUDA, CUDA_PINNED, ROCM, ROCM_PINNED, OTHER, CUDA_MANAGED = 1, 2, 3, 10, 11, 12, 13
ON_HOST = (CPU, CUDA_PINNED, ROCM_PINNED)
READ_ONLY, IS_COPIED = 1, 2
VERSION = (1, 0)
CODES = {"int": 0, "uint": 1, "float": 2, "bfloat": 4, "complex": 5, "bool": 6}
DTYPES: dict[tuple[int, int], DType] = {
    (CODES[name_of(dtype).rstrip("0123456789")], 8 * dtype.itemsize): dtype
    for dtype in [bfloat16, *map(np.dtype, "i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16 ?".split())]}


class DLTensor(ctypes.Structure):
    _fields_ = (fields(c_void_p, "data") + fields(c_int32, "device_type device_id ndim")
                + fields(c_uint8, "code bits") + fields(c_uint16, "lanes")
                + fields(POINTER(c_int64), "shape strides") + fields(c_uint64, "byte_offset"))


class DLManagedTensorVersioned(ctypes.Structure):
    _fields_ = (fields(c_uint32, "major minor") + fields(c_void_p, "manager_ctx deleter")
                + fields(c_uint64, "flags") + fields(DLTensor, "tensor"))


_is_named = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, c_char_p)(
    ("PyCapsule_IsValid", ctypes.pythonapi))
_content = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


def _open(capsule: object) -> tuple[DLTensor, DLManagedTensorVersioned | None]:
    if not _is_named(capsule, b"dltensor_versioned"):
        return DLTensor.from_address(_content(capsule, b"dltensor")), None
    managed = DLManagedTensorVersioned.from_address(_content(capsule, b"dltensor_versioned"))
    if managed.major != VERSION[0]:
        raise BufferError(f"version {managed.major} of DLPack is unknown")
    return managed.tensor, managed


def place_of(device: Device) -> tuple[int, int]:
    kind = {"cpu": CPU, "cuda": CUDA, "hip": ROCM}.get(device.info.backend, OTHER)
    return kind, 0 if kind == OTHER else int(device._hardware.partition(":")[2] or 0)


@dataclasses.dataclass
class Tensor:
    """Contiguous memory, which lasts as long as `owner`."""
    address: int
    shape: tuple[int, ...]
    dtype: DType
    is_writable: bool
    owner: object

    @property
    def __array_interface__(self) -> dict[str, Any]:
        # An empty tensor may have no address, and NumPy wants one.
        return {"version": 3, "data": (self.address or 256, not self.is_writable), "shape": self.shape,
                "typestr": f"|V{self.dtype.itemsize}"}

    def as_numpy(self) -> HostArray:
        return np.asarray(self).view(self.dtype)


def borrow(source: Any, queue: Queue) -> tuple[Tensor, bool]:
    """Orders the producer's work before the queue's. Also tells whether the memory is the host's.

    The capsule is never marked as used, so its own destructor calls the deleter.
    """
    kind, index = map(int, source.__dlpack_device__())
    own = place_of(queue.device)
    options: dict[str, object] = {}
    if kind not in ON_HOST:
        if kind == OTHER or (kind, index) != own and (kind, own[0]) != (CUDA_MANAGED, CUDA):
            where = {CUDA: "cuda", ROCM: "hip"}.get(kind, f"DLPack's device {kind}")
            raise BufferError(f"it is on {where}:{index}, and the queue on {queue.device.name}")
        options["stream"] = queue.stream or int(own[0] == CUDA)  # CUDA's default stream is called 1
    try:
        capsule = source.__dlpack__(max_version=VERSION, **options)
    except TypeError:
        capsule = source.__dlpack__(**options)
    tensor, managed = _open(capsule)
    dtype = DTYPES.get((tensor.code, tensor.bits))
    if dtype is None or tensor.lanes != 1:
        raise BufferError(f"no dtype has DLPack's code {tensor.code}, {tensor.bits} bits "
                          f"and {tensor.lanes} lanes")
    shape, step = tuple(tensor.shape[:tensor.ndim]), 1
    for axis in reversed(range(tensor.ndim if tensor.strides and all(shape) else 0)):
        if shape[axis] > 1 and tensor.strides[axis] != step:
            raise BufferError("it is strided or transposed; pass a contiguous copy")
        step *= shape[axis]
    # What is written to a copy would be lost.
    is_writable = not (managed and managed.flags & (READ_ONLY | IS_COPIED))
    address = (tensor.data or 0) + tensor.byte_offset
    return Tensor(address, shape, dtype, is_writable, capsule), kind in ON_HOST


def lend(memory: Tensor, place: tuple[int, int], max_version: tuple[int, int] | None, is_copy: bool) -> Any:
    """Has NumPy make the capsule, which never touches the memory, and then corrects what it says.

    NumPy's deleter is safe on any thread, during an exception and at exit, as no callback in Python is.
    """
    code = next((key[0] for key, dtype in DTYPES.items() if name_of(dtype) == name_of(memory.dtype)), None)
    if code is None or not memory.dtype.isnative:
        raise BufferError(f"DLPack has no type for {memory.dtype}")
    size = memory.dtype.itemsize
    stand_in: Any = memory.as_numpy().view("c16" if size == 16 else f"u{size}")
    try:
        capsule = stand_in.__dlpack__(max_version=max_version)
    except TypeError:  # before NumPy 2.1
        capsule = stand_in.__dlpack__()
    tensor, managed = _open(capsule)
    tensor.device_type, tensor.device_id, tensor.code = *place, code
    if managed and is_copy:
        managed.flags |= IS_COPIED
    return capsule
