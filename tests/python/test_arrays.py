"""Device arrays and DLPack, on every device."""
import copy
import ctypes
import gc
import os
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gridwork
from gridwork import _dlpack

BACKEND = gridwork.device().info.backend
can_export = pytest.mark.skipif(BACKEND == "check", reason="no other library can reach its memory")
from_dlpack = getattr(np, "from_dlpack", None) or np._from_dlpack


class Foreign:
    """Another library's array. `edit` changes each DLTensor, and `flags` makes the capsules versioned."""

    def __init__(self, array, edit=None, flags=None, place=None):
        self.array, self.edit, self.flags, self.streams = array, edit, flags, []
        self.place = place or array.__dlpack_device__()

    def __dlpack_device__(self):
        return self.place

    def __dlpack__(self, stream=None, **newer):
        if newer and self.flags is None:
            raise TypeError("unexpected keyword")
        self.streams.append(stream)
        capsule = self.array.__dlpack__()
        tensor, _ = _dlpack._open(capsule)
        if self.edit:
            self.edit(tensor)
        if not newer:
            return capsule
        self.kept = capsule, _dlpack.DLManagedTensorVersioned(1, 1, flags=self.flags, tensor=tensor)
        make = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
        address = ctypes.addressof(self.kept[1])
        return make(("PyCapsule_New", ctypes.pythonapi))(address, b"dltensor_versioned", None)


def floats(count=4):
    return np.arange(count, dtype=np.float32)


def test_making_slicing_and_copying():
    host = floats(6).reshape(2, 3).T
    array = gridwork.to_device(host)
    assert (array.shape, array.dtype, array.size, array.nbytes, len(array)) == ((3, 2), "f4", 6, 24, 3)
    assert_array_equal(array, host)
    array[-1:] = 9
    assert array[1:].numpy().tolist() == [[1, 4], [9, 9]] and array[5:].shape == (0, 2)
    assert gridwork.zeros((2, 1), int).numpy().tolist() == [[0], [0]]
    assert gridwork.empty(0, "f2").numpy().size == 0 and gridwork.to_device(5).numpy() == 5
    with pytest.raises(TypeError, match="no step"):
        array[::2]
    with pytest.raises(ValueError, match="shape"):
        gridwork.empty((-1, -1), "f4")
    with pytest.raises(TypeError, match="objects"):
        gridwork.to_device([None])
    with pytest.raises(TypeError, match="deeply copied"):  # which would free it twice
        copy.deepcopy(array)


def test_a_queue_may_outlive_its_arguments_and_its_program():
    y = gridwork.zeros(100, "f4")
    queue = gridwork.Queue(asynchronous=True)
    for _ in range(10):
        gridwork.load(os.environ["TEST_KERNELS"]).saxpy(1, gridwork.to_device(floats(100)), y[:],
                                                        global_size=100, queue=queue)
    assert_array_equal(y.numpy(), 10 * floats(100))


def test_reading_waits_for_each_queue_that_was_given_the_array(program):
    x, y = gridwork.to_device(floats(100)), gridwork.zeros(200, "f4")
    queues = gridwork.Queue(asynchronous=True), gridwork.Queue(asynchronous=True)
    program.saxpy(1, x, y[:100], global_size=100, queue=queues[0])
    program.saxpy(1, x, y[100:], global_size=100, queue=queues[1])
    assert_array_equal(y.numpy(), np.tile(floats(100), 2))


def test_an_array_on_another_device_is_named(program):
    other = "check" if BACKEND == "cpu" else "cpu"
    with pytest.raises(ValueError, match=f"argument x is on {other}"):
        program.saxpy(1, gridwork.empty(4, "f4", other), floats(), global_size=4)
    with pytest.raises(ValueError, match="argument x .* on cuda:7, and the queue on"):
        program.saxpy(1, Foreign(floats(), place=(2, 7)), floats(), global_size=4)


def test_a_host_tensor_is_written_and_then_released(program):
    def skip_one(tensor):
        tensor.byte_offset, tensor.shape[0] = 4, 3

    y = floats()
    program.saxpy(2, Foreign(floats(), flags=_dlpack.READ_ONLY), Foreign(y, skip_one), global_size=3)
    assert y.tolist() == [0, 1, 4, 7]
    y = weakref.ref(y)
    assert y() is None


@pytest.mark.parametrize("y, error, reason", [
    (Foreign(floats(), flags=_dlpack.READ_ONLY), ValueError, "is read-only"),
    (Foreign(floats(8)[::2]), ValueError, "strided"),
    (Foreign(floats().reshape(2, 2).T), ValueError, "transposed"),
    (Foreign(floats(), lambda tensor: setattr(tensor, "lanes", 4)), ValueError, "4 lanes"),
    (Foreign(np.zeros(4)), TypeError, "must be an array of float32")])
def test_a_wrong_tensor_is_named(program, y, error, reason):
    with pytest.raises(error, match=f"argument y .*{reason}"):
        program.saxpy(1, floats(), y, global_size=4)


@can_export
def test_a_tensor_on_the_device_is_shared_on_the_queues_stream(program):
    words, out, queue = gridwork.zeros(2, "u4"), np.zeros(2, np.uint64), gridwork.Queue()
    word = Foreign(words[1:], flags=0)
    program.echo(np.zeros(4, np.uint8), word, out, global_size=1, queue=queue)
    assert out[1] == words.address + 4
    assert word.streams == [queue.stream or None] and bool(queue.stream) == (BACKEND == "cuda")
    program.echo(np.zeros(4, np.uint8), word, out, global_size=1, queue=gridwork.Queue(stream=0))
    assert word.streams[1] == (1 if BACKEND == "cuda" else None)


@can_export
def test_a_shared_array_keeps_its_source(program):
    source = gridwork.to_device(np.arange(64, dtype=np.int32))
    memory, shared = weakref.ref(source._memory.owner), gridwork.from_dlpack(source)
    assert shared.address == source.address
    del source
    gc.collect()
    program.count_up(shared, **program.count_up.tune(shared, global_size=64, group_size=64))
    assert_array_equal(shared.numpy(), np.arange(1, 65))
    assert memory()
    del shared
    assert not memory()


@can_export
@pytest.mark.parametrize("dtype, code", [("?", 6), ("i2", 0), ("c16", 5), (gridwork.bfloat16, 4)])
def test_an_export_describes_the_array(dtype, code):
    array = gridwork.zeros((2, 3), dtype)
    capsule = array.__dlpack__(max_version=(1, 0))
    tensor, _ = _dlpack._open(capsule)
    assert (tensor.data, tensor.device_type, tensor.device_id) == (array.address, 1 + (BACKEND == "cuda"), 0)
    assert (tensor.code, tensor.bits, tensor.shape[:tensor.ndim]) == (code, 8 * array.dtype.itemsize, [2, 3])
    assert gridwork.from_dlpack(array).dtype == dtype


def test_numpy_takes_an_export():
    class ForHost:
        def __dlpack__(self, **_):
            return array.__dlpack__(dl_device=(1, 0))

        def __dlpack_device__(self):
            return 1, 0

    array = gridwork.to_device(floats())
    host = from_dlpack(ForHost())
    assert host.tolist() == [0, 1, 2, 3] and (host.ctypes.data == array.address) == (BACKEND == "cpu")
    with pytest.raises(BufferError):
        gridwork.empty(1, [("a", "f4")]).__dlpack__()
