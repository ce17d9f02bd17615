"""The frames of plugins as arrays, and back."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from leaklab._errors import Error
from leaklab._native import ColumnType

Array = NDArray[np.float64]
Shape = tuple[str, ColumnType, list[str]]
Shown = tuple[Array, list[Shape]]
Given = list[tuple[Shape, Array]]


@dataclasses.dataclass(frozen=True)
class Column:
    """What a column of an array stands for. A category is an index into `levels`."""

    name: str
    type: Literal["continuous", "integer", "categorical"]
    levels: tuple[str, ...]


def _split(value: Any, stem: str, like: Sequence[Shape]) -> list[tuple[str, Any]]:
    if isinstance(value, Mapping) or hasattr(value, "columns"):
        return [(str(name), value[name]) for name in getattr(value, "columns", value)]
    if hasattr(getattr(value, "dtype", None), "categories"):
        columns = [value]
    else:
        array = _array_of(value)
        if array.ndim not in (1, 2):
            raise Error(f"rows and columns are needed, and this has the shape {array.shape}")
        columns = [array] if array.ndim == 1 else list(array.T)
    if len(columns) == len(like):
        return [(shape[0], column) for shape, column in zip(like, columns, strict=True)]
    return [(stem + str(i + 1) * (len(columns) > 1), one) for i, one in enumerate(columns)]


def _array_of(value: Any) -> NDArray[Any]:
    return np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)


class Coder:
    """Makes frames of what one object gives, with the same code for a category each time."""

    def __init__(self) -> None:
        self._codes: dict[tuple[str, str], dict[str, int]] = {}

    def frame(self, value: Any, stem: str, like: Sequence[Shape] = ()) -> Given:
        """An array as wide as `like` takes its names, and a column of such a name its levels."""
        if value is None:
            return []
        levels = {name: known for name, kind, known in like if kind is ColumnType.categorical}
        columns = [
            self._column(stem, name, values, levels.get(name))
            for name, values in _split(value, stem, like)
        ]
        if len({len(values) for _, values in columns}) > 1:
            raise Error("the columns differ in length")
        return columns

    def _column(
        self, stem: str, name: str, values: Any, levels: list[str] | None
    ) -> tuple[Shape, Array]:
        declared = getattr(getattr(values, "dtype", None), "categories", None)
        array = _array_of(values)
        if array.ndim != 1:
            raise Error(f'column "{name}" has the shape {array.shape}, and not one value a row')
        if (
            declared is not None
            or array.dtype.kind in "USO"
            or (array.dtype == bool and not levels)
        ):
            first = [False, True] if array.dtype == bool else declared
            return self._coded(stem, name, array, levels or [] if first is None else first)
        if array.dtype.kind not in "fiub":
            raise Error(f'column "{name}" has the type {array.dtype}; give numbers or texts')
        numbers = np.ascontiguousarray(array, dtype=np.float64)
        if levels is None:
            kind = ColumnType.continuous if array.dtype.kind == "f" else ColumnType.integer
            return (name, kind, []), numbers
        if not np.all((numbers == np.floor(numbers)) & (numbers >= 0) & (numbers < len(levels))):
            raise Error(
                f'column "{name}" is categorical, and was given numbers that are none of its codes; '
                'leave it out of the mechanism\'s "columns", or return it in a dict under a new name'
            )
        return (name, ColumnType.categorical, levels), numbers

    def _coded(self, stem: str, name: str, array: NDArray[Any], first: Any) -> tuple[Shape, Array]:
        texts, places = np.unique(array.astype(str), return_inverse=True)
        codes = self._codes.setdefault((stem, name), {})
        for level in (*first, *texts):
            codes.setdefault(str(level), len(codes))
        numbers = np.array([codes[text] for text in texts], dtype=np.float64)[places]
        return (name, ColumnType.categorical, list(codes)), numbers
