"""Turns a launch's keywords into a gw_launch, and back."""
from __future__ import annotations

import functools
import operator
from typing import Any, Mapping

from ._native import c_text, core, gw_dim, gw_launch, text

FIELDS = {field[0]: field[1] for field in gw_launch._fields_}
_FROM_CUDA = {"grid": "num_groups", "block": "group_size", "shared": "shared_bytes",
              "shared_mem": "shared_bytes", "stream": "queue"}


def _count(name: str, value: Any) -> int:
    try:
        count = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} takes integers, not {type(value).__name__}") from None
    if not 0 <= count < 2**63:
        raise OverflowError(f"{name} is out of range: {count}")
    return count


def _build(**keywords: Any) -> gw_launch:
    launch = gw_launch()
    for name, value in keywords.items():
        if name not in FIELDS:
            raise TypeError(f"unexpected keyword '{name}'; " + (
                f"a launch calls that {_FROM_CUDA[name]}" if name in _FROM_CUDA else
                f"a launch takes queue, {', '.join(FIELDS)}"))
        if value is None:
            continue
        if FIELDS[name] is gw_dim:
            axes = [_count(name, axis) for axis in (value if isinstance(value, (tuple, list)) else [value])]
            if not 1 <= len(axes) <= 3:
                raise ValueError(f"{name} takes one to three axes, not {len(axes)}")
            value = core.gw_make_dim(*(axes + [1, 1])[:3])
        elif name != "params":
            value = _count(name, value)
        elif isinstance(value, Mapping):
            value = c_text(name, ",".join(f"{key}={number}" for key, number in value.items()))
        else:
            value = c_text(name, value)
        setattr(launch, name, value)
    return launch


_remembered = functools.lru_cache(maxsize=256, typed=True)(_build)


def to_launch(keywords: Mapping[str, Any]) -> gw_launch:
    """The result is shared, so it must not be changed."""
    try:
        return _remembered(**keywords)
    except TypeError:  # a list or a dict has no hash
        pass
    return _build(**keywords)


def to_keywords(launch: gw_launch) -> dict[str, Any]:
    keywords: dict[str, Any] = {}
    for name in FIELDS:
        value = getattr(launch, name)
        if isinstance(value, gw_dim):
            value = value.mark and (value.x, value.y, value.z)
        if value:
            keywords[name] = text(value) if name == "params" else value
    return keywords
