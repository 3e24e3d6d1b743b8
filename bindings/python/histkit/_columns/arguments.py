"""Tells the arguments of a fill apart."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .._arguments import SEQUENCES
from .jagged import Jagged


def is_mapping(value: Any) -> bool:
    """isinstance(value, Mapping), without its cost for an array."""
    return type(value) is dict or (hasattr(value, "keys") and isinstance(value, Mapping))


def in_axis_order(
    names: tuple[str, ...], given: Sequence[Any], named: Mapping[str, Any]
) -> Sequence[Any]:
    """One value for each axis, from those given by position, by name or in one mapping."""
    if len(given) == 1 and hasattr(given[0], "keys") and isinstance(given[0], Mapping):
        given, named = [], dict(**given[0], **named)
    if not named:
        return given
    rest = names[len(given) :]
    if len(named) == len(rest):
        try:
            return [*given, *map(named.__getitem__, rest)]
        except KeyError:
            pass  # the lines below say what is wrong
    for name in named:
        if name in names and name not in rest:
            raise TypeError(f"the axis {name!r} is given twice")
        if name not in names:
            known = [name for name in names if name]
            raise TypeError(f"no axis or option is named {name!r}; the axis names are {known}")
    missing = [name or i for i, name in enumerate(names) if i >= len(given) and name not in named]
    raise TypeError(f"no values are given for the axes {missing}")


def is_list_of_columns(weight: Any) -> bool:
    """Whether it lists columns, not numbers. Only its ends are tested, since it can be long."""
    return isinstance(weight, SEQUENCES) and any(map(is_column, (*weight[:8], *weight[-8:])))


def is_column(item: Any) -> bool:
    """Whether it is a column, not a single value."""
    if hasattr(item, "ndim"):
        return bool(item.ndim)
    return isinstance(item, Jagged) or (
        hasattr(item, "__len__") and not isinstance(item, (str, bytes))
    )


def role_of(h: Any, i: int, n_coords: int) -> str:
    """Argument i of a fill, as messages name it. The histogram may be None."""
    if i >= n_coords:
        return ("the value", "the weight", "the mask")[i - n_coords]
    return str(h._tag(i)) if h is not None and i < h.ndim else f"axis {i}"
