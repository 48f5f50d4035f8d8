"""These run on every device. Those that make the library refuse a call have "fail" in their names."""
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gridwork

PARTICLE = np.dtype([("kind", "u1"), ("mass", "f8"), ("place", "f4", 2)], align=True)


def floats(count=4):
    return np.arange(count, dtype=np.float32)


def read_only(array):
    array.flags.writeable = False
    return array


def test_arrays_hold_their_results_on_return(program):
    x, y = read_only(floats(100)), np.ones((10, 10), np.float32)
    program.saxpy(2.0, x, y, global_size=100)
    program["saxpy"](1, y=y, x=x, global_size=(100,))
    program.saxpy(np.float64(1), x, y, global_size=100, queue=gridwork.Queue(asynchronous=True))
    program.saxpy(1, x[:0], y[:0], global_size=0)
    assert_array_equal(y.ravel(), 4 * x + 1)


def test_numbers(program):
    out = np.zeros(6)
    program.numbers(-128, 2**64 - 1, np.True_, 0.5, 1 + 3 / 256, 0.1, out, global_size=1)
    assert out.tolist() == [-128, 2.0**64, 1, 0.5, 1 + 4 / 256, 0.1]
    program.numbers(np.int64(5), np.uint8(6), False, -np.inf, np.nan, 7, out, global_size=1)
    assert_array_equal(out, [5, 6, 0, -np.inf, np.nan, 7])


@pytest.mark.parametrize("name, value, error", [
    ("tiny", 128, OverflowError), ("tiny", 1.0, TypeError), ("tiny", None, TypeError),
    ("huge", -1, OverflowError), ("huge", 2**64, OverflowError), ("huge", np.float32(1), TypeError),
    ("truth", 2, OverflowError), ("half", 1e5, OverflowError), ("brain", 3.4e38, OverflowError),
    ("real", "1", TypeError), ("real", 1j, TypeError), ("real", np.complex64(1j), TypeError),
    ("real", 10**400, OverflowError), ("real", np.zeros(2), TypeError), ("real", np.zeros(1), TypeError)])
def test_a_wrong_number_is_named(program, name, value, error):
    arguments = dict.fromkeys(program.numbers.arguments, 0)
    with pytest.raises(error, match=f"numbers: argument {name} "):
        program.numbers(**{**arguments, "out": np.zeros(6), name: value}, global_size=1)


def test_a_repeated_launch_is_checked_as_the_first_is(program):
    y, on_device = floats(), gridwork.to_device(floats())
    for a in 1.0, 2.0:
        program.saxpy(a, on_device, y, global_size=4)
        program.saxpy(a, read_only(floats()), on_device, global_size=4)
    assert_array_equal(y, 6 * floats())
    assert_array_equal(on_device, 4 * floats())
    with pytest.raises(OverflowError, match="argument a is out of range for float32"):
        program.saxpy(1e39, on_device, y, global_size=4)
    with pytest.raises(TypeError, match="argument x must be an array of float32"):
        program.saxpy(1.0, gridwork.zeros(4, "f8"), y, global_size=4)


@pytest.mark.parametrize("y, error, reason", [
    (np.zeros(4), TypeError, "must be an array of float32, not one of float64"),
    (np.zeros(4, np.dtype("f4").newbyteorder()), TypeError, "must be an array of float32, not one of [<>]f4"),
    (np.zeros(4, object), TypeError, "holds Python objects"),
    ([0.0] * 4, TypeError, "must be an array, not list"),
    (floats(8)[::2], ValueError, "is a strided view"),
    (floats()[::-1], ValueError, "is a strided view"),
    (floats().reshape(2, 2).T, ValueError, "is transposed"),
    (read_only(floats()), ValueError, "is read-only"),
    (np.zeros(17, np.uint8)[1:].view(np.float32), ValueError, "is not aligned to 4 bytes")])
def test_a_wrong_array_is_named(program, y, error, reason):
    program.saxpy(1, floats(), floats(), global_size=4)  # so that the shortcut is tried
    with pytest.raises(error, match=f"saxpy: argument y {reason}"):
        program.saxpy(1, floats(), y, global_size=4)


def test_a_wrong_count_gives_the_signature(program):
    with pytest.raises(TypeError, match=r"saxpy\(float a, const float \*x, float \*y\) was not given y"):
        program.saxpy(1, floats(), global_size=4)
    with pytest.raises(TypeError, match="was given 4 arguments"):
        program.saxpy(1, floats(), floats(), 4)


def test_structs_and_vectors(program):
    particles, counts = np.zeros(2, PARTICLE), np.zeros(2, np.int32)
    particles["kind"], kicks = [3, 4], floats(8).reshape(2, 4)
    program.compounds((10, 20), {"steps": [1, -2], "values": counts}, kicks, particles, global_size=2)
    shift = np.array((100, 200), program.compounds.arguments["shift"].dtype)
    program.compounds(shift, (counts, np.array([1, 1])), kicks.view(np.complex64), particles, global_size=2)
    assert particles["place"].tolist() == [[110, 226], [118, 234]]
    assert particles["mass"].tolist() == [6, 8] and counts.tolist() == [2, -1]
    assert program.compounds.arguments["particles"].dtype == PARTICLE


@pytest.mark.parametrize("name, value, error, reason", [
    ("shift", (1, 2, 3), TypeError, "shift must be a sequence of 2 values, or a dict of x, y"),
    ("counts", (None, (1, 2**15)), OverflowError, r"counts.steps\[1\] is out of range"),
    ("counts", (floats(), (1, 1)), TypeError, "counts.values must be an array of int32"),
    ("kicks", floats(12).reshape(4, 3), TypeError, "kicks must be an array of"),
    ("kicks", floats(12)[1:9], ValueError, "kicks is not aligned to 16"),
    ("particles", np.zeros(2, [("kind", "u1"), ("mass", "f8"), ("place", "f4", 2)]), TypeError, "particles"),
    ("particles", np.zeros(2, np.dtype([("kind", "u1"), ("mass", "i8"), ("place", "f4", 2)], align=True)),
     TypeError, "particles must")])
def test_a_wrong_struct_is_named(program, name, value, error, reason):
    arguments = {"shift": (0, 0), "counts": (None, (0, 0)), "kicks": None, "particles": None}
    with pytest.raises(error, match=f"argument {reason}"):
        program.compounds(**{**arguments, name: value}, global_size=0)


def test_narrow_elements_and_null(program):
    halves, out = np.array([1.5, 2.5], np.float16), floats(2)
    brains = np.array([0x4040, 0x4080], np.uint16).view(gridwork.bfloat16)
    program.narrow(halves, brains, np.array([True, False]), out, global_size=2)
    assert out.tolist() == [1.5, 4]
    program.narrow(halves, brains, None, out, global_size=2)
    assert out.tolist() == [3, 4]
    with pytest.raises(TypeError, match="brains must be an array of bfloat16, not one of float16"):
        program.narrow(halves, halves, None, out, global_size=2)


def test_arguments_that_overlap_share_memory(program):
    words, out = np.zeros(3, np.uint32), np.zeros(2, np.uint64)
    program.echo(words.view(np.uint8)[1:6], words[1:], out, global_size=1)
    assert out[0] == 7 and words.tolist() == [0, 7, 0]
    assert (out[1] == words[1:].ctypes.data) == (program.device.info.backend == "cpu")
    y = floats()
    program.saxpy(2, y, y, global_size=4)
    assert_array_equal(y, 3 * floats())


@pytest.mark.parametrize("launch, expected", [
    (dict(global_size=(6, 3, 2), group_size=2), [6, 3, 2, 2, 1]),
    (dict(num_groups=[2, np.int64(3)], group_size=4, params="MARK=2", shared_bytes=16), [8, 3, 1, 4, 2]),
    (dict(min_global_size=5, group_size=4, params={"MARK": 2}, shared_bytes_per_item=4), [8, 1, 1, 4, 2]),
    (dict(work_size=9, group_size=4, num_groups=None), [12, 1, 1, 4, 1])])
def test_launch_keywords(program, launch, expected):
    out = np.zeros(5, np.uint32)
    program.describe(out, **launch)
    assert out.tolist() == expected


@pytest.mark.parametrize("name, value, error", [
    ("global_size", 2.0, TypeError), ("global_size", -1, OverflowError), ("group_size", (1,) * 4, ValueError),
    ("shared_bytes", 2**64, OverflowError), ("params", 2, TypeError), ("grid", 1, TypeError),
    ("queue", "cpu", TypeError)])
def test_a_wrong_keyword_is_named(program, name, value, error):
    with pytest.raises(error, match=name):
        program.describe(None, **{name: value})


def test_a_family_picks_by_dtype(program):
    for dtype in "f4", "f8", "f4":
        values = np.ones(2, dtype)
        program.scale(0.1, values, global_size=2)
        assert_array_equal(values, np.full(2, 0.1, dtype))
    program.scale(np.float32(2), None, global_size=1)
    with pytest.raises(TypeError, match="suit scale_float and scale_double"):
        program.scale(2.0, None, global_size=1)
    with pytest.raises(TypeError, match="scale_double: argument values must be an array of float64"):
        program.scale(2, np.ones(2, int), global_size=2)
    with pytest.raises(ValueError, match="scale_double: argument values is a strided"):
        program.scale(2, np.ones(4)[::2], global_size=2)


def test_a_failed_launch_leaves_the_queue_usable(program):
    y = floats()
    with pytest.raises(gridwork.Error, match="saxpy") as caught:
        program.saxpy(1, y, y, global_size=4, group_size=4096)
    assert caught.value.status == gridwork.Status.LIMIT
    program.saxpy(1, y, y, global_size=4)
    assert_array_equal(y, 2 * floats())


def test_a_failure_stays_in_its_thread(program):
    y, refusals = np.zeros(4, np.float32), []

    def refused():
        for _ in range(200):
            try:
                program.saxpy(1, None, None, global_size=4, group_size=4096)
            except gridwork.Error as error:
                refusals.append(error)

    thread = threading.Thread(target=refused)
    thread.start()
    for _ in range(200):
        program.saxpy(1, floats(), y, global_size=4)
    thread.join()
    assert len(refusals) == 200 and y.tolist() == [0, 200, 400, 600]


def test_tuning_drops_wrong_results_and_keeps_the_winner(program, tmp_path):
    values = np.zeros(128, np.int32)
    options = dict(global_size=128, group_size=64, cache=tmp_path / "winners")
    best = program.count_up.tune(values, **options)
    assert best["params"] == "STEP=1" and not values.any()
    assert [(t.launch["params"], t.seconds < np.inf) for t in best.trials] == [("STEP=1", 1), ("STEP=2", 0)]
    assert any("STEP=2" in note for note in best.notes)
    again = program.count_up.tune(values, **options)
    assert again == best and not again.trials
    program.count_up(values, **best)
    assert (values == 1).all()


def test_a_program_lists_its_kernels(program):
    assert {"saxpy", "scale", "scale_float"} <= set(program) <= set(dir(program))
    assert repr(program.saxpy) == "<gridwork.Kernel saxpy(float a, const float *x, float *y)>"
    assert program.describe.variants == ["MARK=1", "MARK=2"]
    with pytest.raises(AttributeError, match="no kernel 'daxpy'; it has .*saxpy"):
        program.daxpy
    with pytest.raises(KeyError, match="no kernel 'daxpy'"):
        program["daxpy"]
