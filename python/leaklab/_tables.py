"""NumPy arrays, pandas and Polars frames, Arrow tables and paths as the library's tables."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from leaklab import _native
from leaklab._errors import Error
from leaklab._jobs import job, options_of, warn
from leaklab._values import Path, names_of, reading_of, refuse_others

if TYPE_CHECKING:
    import pandas as pd

# A NumPy array, a pandas or Polars frame or series, an Arrow table, a dict of columns, or a path.
Table: TypeAlias = Any


def is_path(table: object) -> bool:
    return isinstance(table, str | os.PathLike)


def _is_a(value: object, module: str, *classes: str) -> bool:
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, c) for c in classes))


def _from_arrow(table: Any) -> _native.Data:
    return _native.Data.from_stream(table.__arrow_c_stream__())


def _add_through_arrow(data: _native.Data, name: str, values: Any) -> None:
    import pyarrow as pa

    try:
        array = pa.array(values, from_pandas=True)
    except pa.ArrowException:
        array = None
    # Cells of several types are read as in a file, and intervals or periods by their names.
    if array is None or isinstance(
        getattr(array.type, "value_type", array.type), pa.BaseExtensionType
    ):
        import pandas as pd

        array = pa.array([None if pd.isna(cell) is True else str(cell) for cell in values])
    column = _from_arrow(pa.table({name: array}))
    data.add_renamed(column, column.names)


def _add(data: _native.Data, name: str, values: Any) -> None:
    dtype = getattr(values, "dtype", None)
    if getattr(values, "ndim", 1) == 2:
        for i, column in enumerate(np.asarray(values).T):
            _add(data, f"{name}.{i + 1}", column)
    elif not isinstance(dtype, np.dtype):
        _add_through_arrow(data, name, values)
    elif dtype.kind == "c":
        raise Error(f'column "{name}" has complex numbers; give their two parts as columns')
    elif dtype == np.float64:
        data.add_reals(name, np.ascontiguousarray(values), False)
    elif dtype == np.int64:
        data.add_wholes(name, np.ascontiguousarray(values))
    elif dtype == np.float32 and isinstance(values, np.ndarray):
        data.add_reals(name, np.ascontiguousarray(values, dtype=np.float64), True)
    else:
        _add_through_arrow(data, name, values)


def _array_of(table: Any) -> np.ndarray[Any, Any]:
    if hasattr(table, "detach"):
        table = table.detach().cpu()
    if hasattr(table, "toarray"):
        table = table.toarray()
    if isinstance(table, np.ma.MaskedArray):
        gap: Any = np.nan if table.dtype.kind in "fiu" else None
        table = np.where(np.ma.getmaskarray(table), gap, table.data)
    try:
        array = np.asarray(table)
    except ValueError as error:
        raise Error(f"this is no table: {error}") from None
    if array.dtype.kind == "U" and not isinstance(table, np.ndarray):
        array = np.asarray(table, dtype=object)  # or a gap would become the text "nan"
    if array.ndim not in (1, 2):
        what = f"an array of shape {array.shape}" if array.ndim else type(table).__name__
        raise Error(f"a table has rows and columns, and this is {what}")
    return array


def _columns_of(table: Any, stem: str) -> Iterable[tuple[Any, Any]]:
    if isinstance(table, Mapping):
        return ((k, v if hasattr(v, "dtype") else _array_of(v)) for k, v in table.items())
    if _is_a(table, "pandas", "DataFrame"):
        return table.items()  # type: ignore[no-any-return]
    if _is_a(table, "pandas", "Series", "Index", "Categorical") or _is_a(
        table, "pyarrow", "Array", "ChunkedArray"
    ):
        name = getattr(table, "name", None)
        return [((stem or "0") if name is None else name, table)]
    array = _array_of(table)
    if array.dtype.names:
        return ((name, array[name]) for name in array.dtype.names)
    if array.ndim == 1:
        return [(stem or "0", array)]
    return ((f"{stem}{i}", column) for i, column in enumerate(np.asfortranarray(array).T))


def data_of(table: Table, stem: str = "") -> _native.Data:
    """Columns without names are called `stem`, or that and their number from 0."""
    if is_path(table) or isinstance(table, _native.Data):
        return table if isinstance(table, _native.Data) else _native.Data(table)
    if _is_a(table, "polars", "LazyFrame"):
        table = table.collect()
    if _is_a(table, "polars", "Series"):
        table = table.to_frame(table.name or stem or "0")
    own_way = _is_a(table, "pandas", "DataFrame", "Series") or _is_a(
        table, "pyarrow", "Array", "ChunkedArray"
    )
    if not own_way and hasattr(table, "__arrow_c_stream__"):
        return _from_arrow(table)
    data = _native.Data()
    for name, values in _columns_of(table, stem):
        _add(data, str(name), values)
    return data


class Question:
    """One table with all that a question is about, given as names or as columns of their own."""

    def __init__(self, table: Table | None, reading: list[tuple[str, Any]]) -> None:
        self._reading = reading
        self._named = table is not None
        self._index = table.index if _is_a(table, "pandas", "DataFrame") else None  # type: ignore[union-attr]
        self.data = _native.Data() if table is None else data_of(table)

    @property
    def reading(self) -> list[tuple[str, Any]]:
        if self.data.in_memory:
            return [
                (key, value) for key, value in self._reading if key in ("types", "missing", "na")
            ]
        return self._reading

    def columns(self, side: Any, role: str) -> list[str]:
        """The names of a side's columns, which are added unless they are the table's."""
        if side is None or (self._named and self._are_names(side)):
            return names_of(side)
        if is_path(side) and not os.path.exists(side):
            raise Error(f"`{role}` is no file: {side!r}; a column's name needs its table as `data`")
        self._compare_index(side, role)
        self.data = self._loaded(self.data)
        own = self._loaded(data_of(side, role))
        if self.data.names and own.rows != self.data.rows:
            raise Error(f"`{role}` has {own.rows} rows, and the other columns {self.data.rows}")
        if not own.names:
            raise Error(f"`{role}` has no column")
        taken = {name.strip().lower() for name in self.data.names}
        names = [f"{role}:{name}" if name.strip().lower() in taken else name for name in own.names]
        self.data.add_renamed(own, names)
        return names

    def _are_names(self, side: Any) -> bool:
        if isinstance(side, str | int | np.integer):
            return True
        if not (isinstance(side, list | tuple | range) or _is_a(side, "pandas", "Index")):
            return False
        if not all(isinstance(item, str | int | np.integer) for item in side):
            return False
        # As many as the table has rows are labels, unless each is another of its columns.
        among = set(names_of(side)) & set(self.data.names)
        return len(side) != self.data.rows or len(among) == len(side)

    def _loaded(self, data: _native.Data) -> _native.Data:
        if data.in_memory:
            return data
        with job() as session:
            return session.read(data, [item for item in self._reading if item[0] != "types"])

    def _compare_index(self, side: Any, role: str) -> None:
        if not _is_a(side, "pandas", "DataFrame", "Series"):
            return
        if self._index is None:
            self._index = side.index
        elif len(side) == len(self._index) and not side.index.equals(self._index):
            warn(f"`{role}` has another index than the other columns; rows are paired by position")


def _nullable_type(whole: Any) -> Any:
    import pandas as pd

    return pd.api.types.pandas_dtype(str(whole).replace("int", "Int").replace("u", "U"))


def frame_of(data: _native.Data, like: Table = None) -> Any:
    """The table as Polars or Arrow if `like` is of those, and else as pandas."""
    import pandas as pd
    import pyarrow as pa

    table = pa.table(pa.record_batch(data))
    if _is_a(like, "polars", "DataFrame", "LazyFrame"):
        return sys.modules["polars"].from_arrow(table)
    if _is_a(like, "pyarrow", "Table", "RecordBatch", "RecordBatchReader"):
        return table
    frame = table.to_pandas()
    if _is_a(like, "pandas", "DataFrame"):
        # Arrow gives whole numbers with a gap as floats, which have too few digits for an id.
        for name, dtype in like.dtypes.items():
            is_nullable = isinstance(dtype, pd.api.extensions.ExtensionDtype) and dtype.kind in "iu"
            if is_nullable and str(name) in frame and pa.types.is_integer(table[str(name)].type):
                frame[str(name)] = table[str(name)].to_pandas(types_mapper=_nullable_type)
        own = {str(name): name for name in like.columns}
        frame.columns = [own.get(name, name) for name in frame.columns]
    return frame


def read(path: Path, **reading: Any) -> pd.DataFrame:
    """A data file as leaklab reads it: numbers and categories, with dates as days since 1970.

    The keywords are those of docs/data-files.md, such as `delimiter`, `na` and `types`.

    >>> leaklab.read("people.csv").shape
    (2000, 5)
    """
    keys = reading_of(reading)
    with job(options_of(reading)) as session:
        refuse_others(reading, "read")
        return frame_of(session.read(_native.Data(path), keys))  # type: ignore[no-any-return]
