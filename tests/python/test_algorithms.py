"""The array algorithms, on every device, and on arrays of the host and of the device."""
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gridwork

VALUES = np.random.default_rng(0).integers(-9, 10, 50)


@pytest.fixture(params=[np.array, gridwork.to_device])
def make(request):
    return request.param


def test_fill_and_reduce(make):
    values = make(VALUES.astype("f4"))
    assert gridwork.reduce(values) == VALUES.sum() and gridwork.reduce(values, "min") == VALUES.min()
    gridwork.fill(values, 1.5)
    assert_array_equal(gridwork.reduce(values, out=make(np.zeros(1, "f4"))), [75])
    assert gridwork.reduce(make(VALUES[:0]), "mul") == 1


def test_scans(make):
    values = make(VALUES)
    sums = gridwork.scan_inclusive(values)
    assert type(sums) is type(values)
    assert_array_equal(sums, VALUES.cumsum())
    assert gridwork.scan_exclusive(values, out=values) is values
    assert_array_equal(values, VALUES.cumsum() - VALUES)


def test_sorts(make):
    keys, others, order = make(VALUES.astype("i4")), make(VALUES.astype("i4")), make(np.arange(50))
    gridwork.sort(others)
    gridwork.sort_pairs(keys, order)
    assert_array_equal(others, np.sort(VALUES))
    assert_array_equal(order, VALUES.argsort(kind="stable"))


def test_select_and_histogram(make):
    assert_array_equal(gridwork.select(make(VALUES), make(VALUES > 0)), VALUES[VALUES > 0])
    assert_array_equal(gridwork.histogram(make(VALUES.astype("i1")), 4), [sum(VALUES == i) for i in range(4)])


def test_gemm(make):
    a, b = VALUES[:24].reshape(2, 3, 4).astype("f2"), VALUES[:20].reshape(5, 4).astype("f2")
    out = make(np.ones((2, 3, 5), "f4"))
    gridwork.gemm(make(a), make(b), out=out, alpha=2, beta=3, transpose_b=True)
    assert_array_equal(out, 2 * a @ b.T + 3)
    assert_array_equal(gridwork.gemm(make(b), make(b), transpose_a=True), b.T @ b)
    assert gridwork.gemm(make(a[:0]), make(b), transpose_b=True).shape == (0, 3, 5)


@pytest.mark.parametrize("call, error, message", [
    (lambda: gridwork.sort(VALUES.astype("i2")), TypeError, "sort: keys must be an array of int32 or"),
    (lambda: gridwork.sort(VALUES.astype(">i4")), TypeError, "sort: keys must be"),
    (lambda: gridwork.sort(VALUES[::2]), ValueError, "sort: keys is a strided view"),
    (lambda: gridwork.sort_pairs(VALUES, VALUES[1:]), ValueError, "values must have 50 elements, not 49"),
    (lambda: gridwork.fill(np.zeros(1, "u4"), -1), OverflowError, "fill: value is out of range"),
    (lambda: gridwork.reduce(VALUES, "sum"), ValueError, "op must be one of add, "),
    (lambda: gridwork.scan_inclusive(VALUES, out=np.zeros(50)), TypeError, "out must be an array of int64"),
    (lambda: gridwork.gemm(np.ones((2, 3)), np.ones((2, 3))), ValueError, "shapes of a and b do not agree")])
def test_a_wrong_argument_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_an_overlap_fails_and_writes_nothing():
    values = VALUES.copy()
    with pytest.raises(gridwork.Error, match="overlap"):
        gridwork.scan_inclusive(values[1:], out=values[:-1])
    assert_array_equal(values, VALUES)
