"""Compiles and loads programs."""
from __future__ import annotations

import ctypes
import os
import warnings
from typing import TYPE_CHECKING, Any, Iterable, Iterator, Mapping, Union

import numpy as np

from . import _native as c
from ._arrays import Array
from ._devices import Device, DeviceLike, device as find_device
from ._dlpack import Tensor
from ._kernels import Family, Kernel
from ._native import core

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

Path = Union[str, "os.PathLike[str]"]
Definitions = Union[Mapping[str, object], Iterable[str]]
compiler = c.library("gridwork_compile")


class CompileError(c.Error):
    """Its message holds all that the compiler said."""


class CompileWarning(UserWarning):
    """What a compile that succeeded had to say."""


class Program:
    """Kernels, as attributes and by subscript. Iterating gives their names."""

    def __init__(self, address: int, device: Device) -> None:
        self._handle, self.device = c.Handle(address, compiler.gw_program_destroy), device
        self.was_cached: bool = compiler.gw_program_was_cached(address)
        kernels = [Kernel(compiler.gw_program_kernel_at(address, i), device, self._handle)
                   for i in range(compiler.gw_program_kernel_count(address))]
        families: dict[str, list[Kernel]] = {}
        for kernel in kernels:
            families.setdefault(c.text(core.gw_kernel_family(kernel._address)), []).append(kernel)
        self._listed = kernels
        self._kernels: dict[str, Any] = {name: Family(name, of) for name, of in families.items() if name}
        self._kernels.update((kernel.name, kernel) for kernel in reversed(kernels))
        for name, found in self._kernels.items():
            if not hasattr(self, name):
                setattr(self, name, found)

    def _lacks(self, name: str) -> str:
        return f"the program has no kernel '{name}'; it has {', '.join(self) or 'none'}"

    def __getitem__(self, name: str) -> Any:
        """A Kernel or a Family."""
        if name not in self._kernels:
            raise KeyError(self._lacks(name))
        return self._kernels[name]

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name if name.startswith("_") else self._lacks(name))

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._kernels))

    def __len__(self) -> int:
        return len(self._kernels)

    def save(self, path: Path) -> None:
        """Writes a file for load(), which then needs no compiler."""
        c.check(compiler.gw_program_save(self._handle.address, c.c_text("path", os.fspath(path))))

    def variable(self, name: str, dtype: DTypeLike) -> Array:
        """A __constant__ or __device__ variable, as an array of one axis."""
        element, size, wanted = np.dtype(dtype), ctypes.c_size_t(), c.c_text("name", name)
        found = (core.gw_variable_address(self.device._address, kernel._address, wanted, ctypes.byref(size))
                 for kernel in self._listed)
        address = c.created(next(filter(None, found), None))
        if element.hasobject or not element.itemsize or size.value % element.itemsize:
            raise TypeError(f"the {size.value} bytes of {name} are not an array of {element}")
        shape = (size.value // element.itemsize, *element.shape)
        array = Array(self.device, Tensor(address, shape, element.base, True, self._handle), is_foreign=True)
        array._queues.add(self.device.queue._weakly)
        return array

    def __repr__(self) -> str:
        return f"<gridwork.Program for {self.device.name}: {', '.join(self)}>"


def _words(name: str, words: Iterable[Path]) -> Any:
    if isinstance(words, (str, os.PathLike)):
        raise TypeError(f"{name} must be a list, not one item")
    texts = [c.c_text(name, os.fspath(word)) for word in words]
    return (ctypes.c_char_p * (len(texts) + 1))(*texts)


def _compile(function: Any, what: bytes, device: DeviceLike, definitions: Definitions,
             include_folders: Iterable[Path], flags: Iterable[str], **more: object) -> Program:
    if isinstance(definitions, Mapping):
        definitions = [name if value is None else f"{name}={int(value) if isinstance(value, bool) else value}"
                       for name, value in definitions.items()]
    found = find_device(device)
    options = c.gw_compile_options(_words("definitions", definitions),
                                   _words("include_folders", include_folders), _words("flags", flags), **more)
    address = function(found._address, what, ctypes.byref(options), ctypes.sizeof(options))
    log = c.text(compiler.gw_compile_log()).rstrip()
    if not address:
        # The error has a line of its own, and then only the start of the log.
        error = c.text(core.gw_last_error())
        headline = error.partition("\n")[0]
        raise CompileError(error if not log else log if headline in log else f"{headline}\n{log}")
    program = Program(address, found)
    if log:
        warnings.warn(log, CompileWarning, stacklevel=3)
    return program


def compile(source: str, device: DeviceLike = None, *, definitions: Definitions = (),
            include_folders: Iterable[Path] = (), flags: Iterable[str] = (), spelling: str = "detect",
            name: str | None = None) -> Program:
    """Builds kernels for one device, or takes them from the cache on disk.

    `spelling` may be "gridwork", "cuda" or "hip". `flags` go to gwcc, and messages call the source `name`.
    """
    if spelling not in c.SPELLINGS:
        raise ValueError(f"spelling must be one of {', '.join(c.SPELLINGS)}, not {spelling!r}")
    return _compile(compiler.gw_program_compile_sized, c.c_text("source", source), device, definitions,
                    include_folders, flags, spelling=c.SPELLINGS[spelling],
                    name=None if name is None else c.c_text("name", name))


def load(path: Path, device: DeviceLike = None, *, definitions: Definitions = (),
         include_folders: Iterable[Path] = (), flags: Iterable[str] = ()) -> Program:
    """Compiles a .gw.c, .cu or .hip file, or opens a shared library that holds kernels."""
    file = c.c_text("path", os.fspath(path))
    if file.endswith((b".c", b".cu", b".hip")):
        return _compile(compiler.gw_program_compile_file_sized, file, device, definitions, include_folders,
                        flags)
    if definitions or include_folders or flags:
        raise ValueError(f"{path} is already built, so it takes no options for the compiler")
    found = find_device(device)
    return Program(c.created(compiler.gw_program_open(file)), found)
