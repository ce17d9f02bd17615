"""Writes the files in this folder with pyarrow, pandas and openpyxl, to test the reader on theirs."""

import datetime as dt
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from openpyxl.utils.datetime import CALENDAR_MAC_1904

HERE = Path(__file__).parent
NOON = dt.datetime(1970, 1, 2, 12, tzinfo=dt.UTC)
GRADES = pa.array(["low", "unused", "high"])

TYPES = pa.table(
    {
        "small": pa.array([-3, None, 7], pa.int8()),
        "count": pa.array([1, 2, 4_000_000_000], pa.uint32()),
        "id": pa.array([2**60, 2**60 + 1, 2**60], pa.int64()),
        "half": pa.array(np.array([0.5, -2.5, 6e-8], np.float16)),
        "real": pa.array([1.25, float("nan"), None], pa.float32()),
        "flag": pa.array([True, None, False]),
        "word": pa.array([" Zürich ", "", None]),
        "bytes": pa.array([b"ab", b"\xff", None]),
        "code": pa.array(["07", "1", "07"]).dictionary_encode(),
        "grade": pa.DictionaryArray.from_arrays(
            pa.array([2, 0, None], pa.int8()), GRADES, ordered=True
        ),
        "price": pa.array([Decimal("1.234"), Decimal("-0.050"), None], pa.decimal128(9, 3)),
        "huge": pa.array([Decimal(10**40), Decimal(-1), Decimal(0)], pa.decimal256(50, 0)),
        "day": pa.array([dt.date(2024, 1, 31), dt.date(1969, 12, 31), None]),
        "when": pa.array([NOON, None, NOON], pa.timestamp("us", "Europe/Oslo")),
        "clock": pa.array([dt.time(6), dt.time(18), None], pa.time64("us")),
        "wait": pa.array([90_500, -1000, None], pa.duration("ms")),
        "nothing": pa.nulls(3),
        "fixed": pa.array([[1, 2], [3, 4], [5, None]], pa.list_(pa.float32(), 2)),
        "list": pa.array([None, [1, 2], [None, None]], pa.list_(pa.int16())),
        "ragged": pa.array([[1], [2], [3, 4]]),
        "record": pa.array([{"a": 1, "b": 2}] * 3),
        "last": pa.array([1, 2, 3], pa.int32()),
    }
)
TYPES = TYPES.cast(TYPES.schema.set(len(TYPES.schema) - 1, pa.field("last", pa.int32(), False)))
pq.write_table(TYPES, HERE / "types.parquet", row_group_size=2, write_statistics=False)
PACKED = pa.ipc.IpcWriteOptions(compression="lz4")
for name, start in (("types.feather", pa.ipc.new_file), ("types.arrows", pa.ipc.new_stream)):
    with start(HERE / name, TYPES.schema, options=PACKED) as writer:
        writer.write_table(TYPES, max_chunksize=2)

# The second row has values that Arrow's full validation refuses.
ODD = {
    "word": pa.array([b"a", b"K\xf6ln"]).view(pa.string()),
    "day": pa.array([0, 86_400_001], pa.date64()),
    "clock": pa.array([0, 86_400], pa.time32("s")),
    "price": pa.array([1, 99_999], pa.decimal128(9, 0)).view(pa.decimal128(3, 0)),
    "uuid": pa.array([bytes(range(16)), None], pa.uuid()),
}
ODD["coded"] = pa.DictionaryArray.from_arrays(pa.array([0, 1]), ODD["word"], safe=False)
ODD["listed"] = pa.FixedSizeListArray.from_arrays(ODD["price"], 1)
with pa.ipc.new_file(HERE / "odd.feather", pa.table(ODD).schema) as writer:
    writer.write_table(pa.table(ODD))

pd.DataFrame({"age": [31, 40, 52]}, index=[9, 4, 5]).to_parquet(HERE / "indexed.parquet")

for name in ("people.xlsx", "people1904.xlsx"):
    book = openpyxl.Workbook()
    if "1904" in name:
        book.epoch = CALENDAR_MAC_1904
    sheet = book.worksheets[0]
    sheet.title = "People"
    sheet.append(["Staff, by town"])
    sheet.append([])
    sheet.append(["town", "pay", "member", "born", "start", "shift", "id"])
    sheet.append(
        [
            'Oslo,\n"N"',
            1.234,
            True,
            dt.date(1961, 3, 4),
            dt.time(6),
            dt.timedelta(hours=25),
            2**53 - 1,
        ]
    )
    sheet.append([])
    sheet.append(
        ["Köln", "#DIV/0!", False, NOON.replace(tzinfo=None), dt.time(18), dt.timedelta(0), 7]
    )
    sheet.append([None, -0.5])
    sheet["B7"].number_format = '0.0 "days";[Red]-0.0'
    book.create_sheet("Empty")
    if "1904" not in name:
        other = book.create_sheet("Other", 0)
        other.append(["x"])
        other.append([5])
    book.save(HERE / name)
