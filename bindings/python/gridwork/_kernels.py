"""Launches and tunes kernels."""
from __future__ import annotations

import ctypes
import os
from typing import Any, Callable, Dict, NamedTuple, Sequence

import numpy as np

from . import _native as c
from ._calls import ADDRESS, Call
from ._devices import Device, Queue
from ._dtypes import DType
from ._launches import FIELDS, to_keywords, to_launch
from ._native import core
from ._shortcuts import Shortcut
from ._values import Pointer, read_type

LAUNCH_BYTES = ctypes.sizeof(c.gw_launch)
_launch = core.gw_launch_kernel_sized


class Argument(NamedTuple):
    """`type` is as declared. A pointer's `dtype` is that of its elements, or None where any will do."""
    name: str
    type: str
    dtype: DType | None


class Trial(NamedTuple):
    """`seconds` is infinite where the results were wrong."""
    launch: dict[str, Any]
    seconds: float


class Tuned(Dict[str, Any]):
    """The keywords of the fastest launch. `trials` are fastest first, and none after a hit in the cache.
    `notes` say why a launch was dropped or the cache not used."""
    trials: list[Trial]
    notes: list[str]


def _block_maker(size: int, alignment: int) -> Callable[[], Any]:
    block, padded = ctypes.c_char * size, ctypes.c_char * (size + alignment)

    def make_aligned() -> Any:
        room = padded()
        return block.from_buffer(room, -ctypes.addressof(room) % alignment)

    if alignment > ADDRESS.size:
        return make_aligned
    return block


class Kernel:
    """Call it with its arguments, and with the fields of gw_launch and `queue` as keywords."""

    def __init__(self, address: int, device: Device, program: c.Handle) -> None:
        self._address, self._device, self._program = address, device, program
        self.name = c.text(core.gw_kernel_name(address))
        self.variants = [c.text(core.gw_kernel_variant_params(address, i))
                         for i in range(core.gw_kernel_variant_count(address))]
        self.arguments: dict[str, Argument] = {}
        self._stores, places, alignment = [], [], 1
        for i in range(core.gw_kernel_argument_count(address)):
            argument = core.gw_kernel_argument(address, i).contents
            name, value = c.text(argument.name) or f"_{i}", read_type(argument)
            element = value.target if isinstance(value, Pointer) else value
            self.arguments[name] = Argument(name, c.text(argument.type), element.dtype if element else None)
            self._stores.append((value.store, argument.offset, f"{self.name}: argument {name}"))
            places.append((argument.offset, value))
            alignment = max(alignment, argument.alignment)
        self._bytes: int = core.gw_kernel_argument_bytes(address)
        self._block, self._shortcut = _block_maker(self._bytes, alignment), Shortcut(places, self._bytes)

    def _bind(self, given: Sequence[Any], keywords: dict[str, Any]) -> Sequence[Any]:
        """Takes the remaining arguments out of `keywords`, where a launch's own names come first."""
        rest = list(self.arguments)[len(given):]
        missing = [name for name in rest if name not in keywords or name in FIELDS]
        if missing or len(given) > len(self.arguments):
            raise TypeError(f"{self._signature()} " + (f"was not given {', '.join(missing)}" if missing else
                                                       f"was given {len(given)} arguments"))
        return [*given, *map(keywords.pop, rest)]

    def _prepare(self, arguments: Sequence[Any], queue: Queue | None, stages: bool = False) -> Call:
        call = Call(queue or self._device.queue, self._block(), stages)
        for (store, offset, name), value in zip(self._stores, arguments):
            store(call, offset, name, value)
        return call

    def __call__(self, /, *arguments: Any, queue: Queue | None = None, **keywords: Any) -> None:
        """Waits for the kernel, unless all its arrays are Gridwork's own."""
        bound = arguments if len(arguments) == len(self._stores) else self._bind(arguments, keywords)
        launch, queue = ctypes.byref(to_launch(keywords)), queue or self._device.queue
        packed = type(queue) is Queue and self._shortcut.pack(bound, queue)
        if not packed:
            return self._check_and_launch(bound, queue, launch)
        on, failed = queue._handle.address, True
        with queue._lock:
            try:
                failed = _launch(on, self._address, launch, LAUNCH_BYTES, packed[0], self._bytes)
            finally:  # as in Call.run
                if failed or packed[1]:
                    c.check(core.gw_queue_wait(on))

    def _check_and_launch(self, arguments: Sequence[Any], queue: Queue, launch: object) -> None:
        call = self._prepare(arguments, queue)
        self._shortcut.learn(arguments)
        call.run(lambda on: _launch(on, self._address, launch, LAUNCH_BYTES, call.block, self._bytes))

    def tune(self, /, *arguments: Any, queue: Queue | None = None, verify: bool = True, tolerance: float = 0,
             abs_tolerance: float = 0, max_seconds: float = 0, cache: str | os.PathLike[str] | None = None,
             **keywords: Any) -> Tuned:
        """Times the variants and group sizes that the keywords leave open, and leaves the arrays as they
        were. The options are those of gw_tune_options."""
        bound = self._bind(arguments, keywords)
        # The tuner restores and compares what Gridwork allocated, so even the CPU gets copies.
        launch, call = to_launch(keywords), self._prepare(bound, queue, stages=True)
        tuned, best = Tuned(), c.gw_launch()
        tuned.trials, tuned.notes, call.waits = [], [], True
        ranges = [c.gw_memory_range(array.address, array.nbytes) for array in call.foreign]
        foreign = (c.gw_memory_range * len(ranges))(*ranges)
        options = c.gw_tune_options(
            max_seconds=max_seconds, other_memory=foreign, other_memory_count=len(foreign), verify=verify,
            tolerance=tolerance, abs_tolerance=abs_tolerance,
            cache=None if cache is None else c.c_text("cache", os.fspath(cache)),
            report=c.Report(lambda _, tried, time: tuned.trials.append(Trial(to_keywords(tried[0]), time))),
            note=c.Note(lambda _, note: tuned.notes.append(c.text(note))))
        call.run(lambda on: core.gw_tune_kernel_sized(
            on, self._address, ctypes.byref(launch), ctypes.byref(best), LAUNCH_BYTES, ctypes.byref(options),
            ctypes.sizeof(options), call.block, self._bytes), keeps_results=False)
        tuned.update(to_keywords(best))
        tuned.trials.sort(key=lambda trial: trial.seconds)
        return tuned

    def _signature(self) -> str:
        declared = (f"{a.type} {a.name}".replace("* ", "*") for a in self.arguments.values())
        return f"{self.name}({', '.join(declared)})"

    def __repr__(self) -> str:
        return f"<gridwork.Kernel {self._signature()}>"


class Family:
    """The kernels that GW_TYPES made of one. It is used as a Kernel is, and picks by the dtypes."""

    def __init__(self, name: str, members: Sequence[Kernel]) -> None:
        self.name, self.members = name, members
        self._picked: dict[tuple[object, ...], Kernel] = {}

    def _pick(self, arguments: Sequence[Any], queue: Queue | None, keywords: dict[str, Any]) -> Kernel:
        if len(arguments) != len(self.members[0].arguments):
            arguments = self.members[0]._bind(arguments, dict(keywords))
        key = tuple([getattr(value, "dtype", type(value)) for value in arguments])
        if key in self._picked:
            return self._picked[key]
        fitting, errors = [], []
        for member in self.members:
            try:
                member._prepare(arguments, queue)
                fitting.append(member)
            except (TypeError, ValueError, OverflowError) as error:
                errors.append(error)
        if not fitting:  # an error other than of type comes from the member that was meant
            raise next((e for e in errors if not isinstance(e, TypeError)), TypeError(
                f"no kernel of {self.name} takes these arguments:\n" + "\n".join(map(str, errors))))
        if len(fitting) > 1:  # a number converts, so it decides only where the arrays do not
            scores = [sum(isinstance(value, np.generic) and value.dtype == declared.dtype
                          for value, declared in zip(arguments, member.arguments.values()))
                      for member in fitting]
            fitting = [member for member, score in zip(fitting, scores) if score == max(scores)]
        if len(fitting) > 1:
            raise TypeError(f"these arguments suit {' and '.join(member.name for member in fitting)}; "
                            "call one of those, or pass a number of NumPy's")
        # Otherwise the choice may have hung on a value, or on what a tuple holds.
        if all(isinstance(e, TypeError) for e in errors) and all(
                value is None or isinstance(value, (int, float)) or hasattr(value, "dtype")
                for value in arguments):
            self._picked[key] = fitting[0]
        return fitting[0]

    def __call__(self, /, *arguments: Any, queue: Queue | None = None, **keywords: Any) -> None:
        self._pick(arguments, queue, keywords)(*arguments, queue=queue, **keywords)

    def tune(self, /, *arguments: Any, queue: Queue | None = None, **keywords: Any) -> Tuned:
        return self._pick(arguments, queue, keywords).tune(*arguments, queue=queue, **keywords)

    def __repr__(self) -> str:
        return f"<gridwork.Family {', '.join(member._signature() for member in self.members)}>"
