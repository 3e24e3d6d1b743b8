"""Which indices give a number and which a histogram, for type checkers."""

from __future__ import annotations

from collections.abc import Mapping
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .._tags import loc


class Locator(Protocol):
    """The `loc` or flow tag of any library, or `sum`."""

    def __call__(self, axis: Any, /) -> object: ...


class Rebin(Protocol):
    """The `rebin` of any library."""

    @property
    def factor(self) -> int | None: ...


if TYPE_CHECKING:
    from typing_extensions import Unpack

    Bin = complex | str | np.integer[Any]
    Range = slice[object, object, Rebin | complex | None] | EllipsisType
    # Indices that remove their axis, and those that keep it.
    Gone = Bin | Locator | slice[object, object, Locator]
    Kept = Range | Rebin | list[Any] | NDArray[Any]
    Rest = tuple[Gone | Kept, ...]

    ForNumber = Gone | tuple[Gone, ...]
    # One line for each position of the first axis that is kept, so that it does not overlap with
    # ForNumber. With an overlap, mypy would infer Any wherever an index holds `sum`.
    ForHistogram = (
        Kept
        | Mapping[Any, object]
        | tuple[Kept, Unpack[Rest]]
        | tuple[Gone, Kept, Unpack[Rest]]
        | tuple[Gone, Gone, Kept, Unpack[Rest]]
        | tuple[Gone, Gone, Gone, Kept, Unpack[Rest]]
        | tuple[Gone, Gone, Gone, Gone, Kept, Unpack[Rest]]
        | tuple[Gone, Gone, Gone, Gone, Gone, Kept, Unpack[Rest]]
        | tuple[Gone, Gone, Gone, Gone, Gone, Gone, Kept, Unpack[Rest]]
        | tuple[Gone, Gone, Gone, Gone, Gone, Gone, Gone, Kept, Unpack[Rest]]
    )
    # A tuple that is built as the program runs.
    Undecided = tuple[Bin | loc | Range, ...]
