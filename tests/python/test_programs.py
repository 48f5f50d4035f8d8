"""Compiling and loading."""
import numpy as np
import pytest

import gridwork

CUDA = """
#include "offset.h"
__constant__ int weights[2];
union either { int whole; float real; };
template <class T> __global__ void left_out(T *) {}
namespace ns {
template <class T> __global__ void save(T *out, either extra)
{
    out[threadIdx.x] = weights[threadIdx.x] * FACTOR + OFFSET + extra.whole;
}
template __global__ void save<int>(int *, either);
}
"""


def test_cuda_source_with_options_a_warning_and_a_variable(tmp_path):
    (tmp_path / "offset.h").write_text("#define OFFSET 100\n")
    (tmp_path / "file.cu").write_text(CUDA)
    with pytest.warns(gridwork.CompileWarning, match="left_out"):
        program = gridwork.load(tmp_path / "file.cu", "cpu,engine=scalar", definitions={"FACTOR": 3})
    program.save(tmp_path / "saved.so")
    for loaded in program, gridwork.load(tmp_path / "saved.so", program.device):
        out, (name,) = np.zeros(2, np.int32), loaded
        loaded.variable("weights", np.int32)[:] = [1, 2]
        loaded[name](out, np.int32(1000).tobytes(), global_size=2)
        assert out.tolist() == [1103, 1106]
    with pytest.raises(gridwork.Error, match="heights"):
        program.variable("heights", np.int32)


def test_an_error_has_the_whole_log(tmp_path):
    (tmp_path / "count.h").write_text("".join(f"#error fault number {i}\n" for i in range(15)))
    with pytest.raises(gridwork.CompileError, match=r"(?s)number 0.*number 14.*mine\S*:3.*the last"):
        gridwork.compile('#include "count.h"\n#ifdef WANTED\n#error the last\n#endif\n', name="mine",
                         include_folders=[tmp_path], definitions=["WANTED"], spelling="gridwork")


@pytest.mark.parametrize("call, error, message", [
    (lambda: gridwork.compile("", spelling="opencl"), ValueError, "spelling must be one of"),
    (lambda: gridwork.compile("", include_folders="folder"), TypeError, "include_folders must be a list"),
    (lambda: gridwork.compile("a\0b"), ValueError, "source holds a NUL"),
    (lambda: gridwork.compile("", "abacus"), gridwork.Error, "no backend is called 'abacus'"),
    (lambda: gridwork.load("absent.so"), gridwork.Error, "absent.so"),
    (lambda: gridwork.load("absent.gw.c"), gridwork.Error, "absent.gw.c"),
    (lambda: gridwork.load("built.so", definitions=["A"]), ValueError, "already built")])
def test_a_wrong_request_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_devices():
    cpu = gridwork.device("cpu")
    assert cpu in gridwork.devices() and gridwork.device("cpu", rank=3) is cpu is cpu.queue.device
    info = gridwork.device("cpu,like=mi300x").info
    assert (info.like, info.subgroup_size, info.max_group_size) == ("gfx942", 64, (1024, 1024, 1024))
