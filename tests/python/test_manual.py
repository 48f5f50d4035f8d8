"""Holds the code of docs/python.md."""


def test_the_manual():
    import numpy as np
    import gridwork

    program = gridwork.compile("""
    GW_KERNEL void saxpy(float a, const float *x, float *y)
    {
        size_t i = gw_global_id(0);
        y[i] += a * x[i];
    }""")
    x, y = np.arange(1000, dtype=np.float32), np.ones(1000, np.float32)
    program.saxpy(2.0, x, y, global_size=len(x))  # y now holds the result

    assert y[999] == 1999

    x, y = gridwork.to_device(x), gridwork.zeros(1000, np.float32)
    best = program.saxpy.tune(2.0, x, y, global_size=len(x), max_seconds=0.1)
    for step in range(10):
        program.saxpy(2.0, x, y, **best)  # on a GPU, neither copies nor waits
    total, last = gridwork.reduce(y), y[-3:].numpy()

    assert total == 9990000 and last.tolist() == [19940, 19960, 19980]
