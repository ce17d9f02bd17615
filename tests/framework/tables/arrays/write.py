"""Writes the files in this folder with NumPy and h5py, so that the reader is tested on theirs."""

from pathlib import Path

import h5py
import numpy as np

HERE = Path(__file__).parent
MATRIX = np.array([[1.5, -2.0], [np.nan, 0.0], [0.25, 4.0]])
KINDS = [("i1", "i1"), ("i2", ">i2"), ("u4", "<u4"), ("f2", "<f2"), ("f4", ">f4"), ("flag", "?")]
KINDS += [("word", "<U6"), ("bytes", "S3"), ("day", "<M8[D]"), ("when", "<M8[ns]")]
RECORDS = [
    (-3, -300, 4_000_000_000, 0.5, 1.25, True, "Zürich", b"ab", "2024-01-31", "1970-01-02T12:00"),
    (7, 300, 1, -2.5, 8.0, False, "Oslo", b"abc", "1969-12-31", "1970-01-01T06:00"),
]

np.save(HERE / "matrix.npy", MATRIX)
np.save(HERE / "fortran.npy", np.asfortranarray(MATRIX))
np.save(HERE / "vector.npy", np.array([3, -1], dtype=np.int64))
np.save(HERE / "records.npy", np.array(RECORDS, dtype=np.dtype(KINDS, align=True)))
np.save(HERE / "cube.npy", np.zeros((1, 1, 1)))
np.save(HERE / "complex.npy", np.zeros(1, dtype=complex))

with h5py.File(HERE / "one.h5", "w") as file:
    file["deep/matrix"] = MATRIX

with h5py.File(HERE / "several.h5", "w") as file:
    file.create_dataset("people/age", data=np.array([31, 40], dtype=">i2"), compression="gzip")
    file["people/city"] = np.array(["Zürich", "Oslo"], dtype=h5py.string_dtype())
    file["people/member"] = np.array([True, False])
    kinds = [("height", "f4"), ("code", "S2"), ("note", h5py.string_dtype())]
    file["records"] = np.array([(1.5, b"ab", "x"), (1.75, b"c", "y")], dtype=kinds)
    file["linked"] = h5py.ExternalLink("one.h5", "deep/matrix")
    file.create_dataset("outside", (1,), "u1", external=[("vector.npy", 0, 1)])

# One table in both containers, with values that a double or a decimal key does not hold.
KEYS = np.zeros(5, dtype=[("id", "i8"), ("big", ">u8"), ("w", "f4"), ("h", "f2"), ("flag", "?")])
KEYS["id"] = -(2**60) - np.arange(5)
KEYS["big"] = [2**64 - 1 - row for row in range(5)]
KEYS["w"] = KEYS["h"] = [0.1, 0.1, 0.3, 7, np.nan]
KEYS["flag"] = [True, True, True, False, False]
np.save(HERE / "keys.npy", KEYS)
with h5py.File(HERE / "keys.h5", "w", userblock_size=1024) as file:
    file["keys"] = KEYS
with (HERE / "keys.h5").open("r+b") as block:
    block.write(b"id,w\n1,2\n")

# Units of time that are no whole fraction of a day, and fields that cannot be read.
UNITS: list[tuple[object, ...]] = [
    ("month", "M8[M]"),
    ("year", "M8[Y]"),
    ("week", "M8[W]"),
    ("quarter", "M8[15m]"),
]
UNITS += [("phase", "c16"), ("pair", "f4", (2,)), ("tiny", "M8[as]"), ("padded", "U4")]
ODD = np.zeros(2, dtype=UNITS)
ODD["month"] = ["2024-03", "1969-12"]
ODD["year"] = ["1500", "NaT"]
ODD["week"] = ["1970-01-08", "1969-12-25"]
ODD["quarter"] = ["1970-01-01T06:00", "1970-01-02T12:00"]
ODD["padded"] = [" a ", "b"]
np.save(HERE / "units.npy", ODD)

with h5py.File(HERE / "links.h5", "w") as file:
    file["age"] = [31, 40]
    file["store/hours"] = [35, 20]
    file["hours"] = h5py.SoftLink("/store/hours")
    file["dangling"] = h5py.SoftLink("/none")
    file["far"] = h5py.ExternalLink("one.h5", "deep/matrix")
    file["through"] = h5py.SoftLink("/far")
