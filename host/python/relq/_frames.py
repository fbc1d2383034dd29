"""DataFrames as the library's tables, and its CSV reports as DataFrames."""

import io
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._library import Call, Pointer, decoded, ffi, lib

_WHOLE = re.compile(r"0|-?[1-9]\d{0,18}")
_REAL = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?(e[+-]\d+)?")


def _plain(cell: object) -> object:
    """Hashable, and written without NumPy's wrappers or ellipses."""
    if isinstance(cell, np.ndarray | np.generic):
        cell = cell.tolist()
    if isinstance(cell, list | tuple):
        return tuple(map(_plain, cell))
    return str(cell) if isinstance(cell, dict | set) else cell


def _buffer(call: Call, values: pd.Series, dtype: str, gap: float) -> Pointer:
    """Copies only what has another type, or gaps of another kind."""
    own = isinstance(values, np.ndarray) or isinstance(values.dtype, np.dtype)
    array = values if own else values.to_numpy(dtype, na_value=gap)
    return call.keep(ffi.from_buffer(np.ascontiguousarray(array, dtype)))


def _text_column(call: Call, values: pd.Series) -> dict[str, Any]:
    if values.dtype == bool:
        codes, labels = values, [False, True]
    else:
        try:
            codes, labels = pd.factorize(values)
        except (TypeError, NotImplementedError):
            codes, labels = pd.factorize(values.astype(object).map(_plain))
    return {
        "type": lib.RELQ_COLUMN_TEXT,
        "values": _buffer(call, codes, "int64", -1),
        "texts": call.texts([x if isinstance(x, str) else str(_plain(x)) for x in labels]),
        "text_count": len(labels),
    }


def _column(call: Call, values: pd.Series) -> dict[str, Any]:
    kind = values.dtype.kind
    if kind in "mM":
        values, kind = (values - values.min()).dt.total_seconds(), "f"
    if kind == "f" and getattr(values.dtype, "itemsize", 8) == 4:
        return {"type": lib.RELQ_COLUMN_FLOAT, "values": _buffer(call, values, "float32", np.nan)}
    if kind == "f":
        return {"type": lib.RELQ_COLUMN_DOUBLE, "values": _buffer(call, values, "float64", np.nan)}
    if kind == "i" or (kind == "u" and not (values >= 2**63).any()):
        column = {"type": lib.RELQ_COLUMN_INT64, "values": _buffer(call, values, "int64", 0)}
        if values.hasnans:
            column["missing"] = call.keep(ffi.from_buffer("bool[]", values.isna().to_numpy()))
        return column
    return _text_column(call, values)


def table_of(call: Call, frame: pd.DataFrame) -> Pointer:
    """Named levels of the index are columns too, as they are in `to_csv`."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    named = [(name, pd.Series(frame.index.get_level_values(name))) for name in levels]
    columns = [
        {"name": call.text(str(name)), **_column(call, values)}
        for name, values in (*named, *frame.items())
    ]
    call.reads_memory = True
    array = call.keep(ffi.new("relq_column[]", columns))
    return ffi.new("relq_table *", (call.text("the data"), array, len(columns), len(frame)))


def _unguarded(text: str) -> str:
    if not text.startswith("'"):
        return text
    copy = ffi.new("char[]", text.encode())
    return decoded(lib.relq_csv_unguarded(copy))


def _typed(labels: list[str]) -> pd.api.extensions.ExtensionArray:
    """The type that holds them all and keeps them apart, so that results join with the data."""
    if labels and set(labels) <= {"False", "True"}:
        return pd.array([label == "True" for label in labels], "boolean")
    if labels and all(_WHOLE.fullmatch(label) and abs(int(label)) < 2**63 for label in labels):
        return pd.array(list(map(int, labels)), "Int64")
    if any("." in label for label in labels) and all(map(_REAL.fullmatch, labels)):
        numbers = list(map(float, labels))
        if len(set(numbers)) == len(numbers):
            return pd.Series(numbers).array
    return pd.Series(list(map(_unguarded, labels)), dtype=str).array


def frame_of(text: bytes, numbers: Mapping[str, str]) -> pd.DataFrame:
    """`numbers` gives the types of the columns that hold no labels."""
    # All is read as text: pandas would guess at labels, and older versions round numbers.
    with pd.read_csv(
        io.BytesIO(text), dtype=object, keep_default_na=False, na_values=[""], chunksize=1 << 16
    ) as chunks:
        frame = pd.concat([chunk.astype(numbers) for chunk in chunks], ignore_index=True)
    for name in frame.columns.difference(list(numbers)):
        codes, labels = pd.factorize(frame[name])
        frame[name] = _typed(labels.tolist()).take(codes, allow_fill=True)
    return frame.rename(columns=_unguarded)
