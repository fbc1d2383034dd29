"""Any form of data, as the library's counts or Q table."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from ._arrays import as_table
from ._frames import table_of
from ._library import Pointer, SettingError, ffi, lib
from ._options import Options, ReadOptions, fill
from ._qarrays import is_q, q_table

Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Mapping[Any, Any] | Iterable[Any]
_Layout: TypeAlias = Callable[[Any, Sequence[str] | None], tuple[pd.DataFrame, dict[str, Any]]]


def title_of(data: object) -> str | None:
    return Path(data).name if isinstance(data, str | os.PathLike) else None


def _opened(data: Data, options: Options, lay_out: _Layout = as_table) -> tuple[Pointer, Pointer]:
    """A path or a table for the library, and the settings by which to read it."""
    call, given = options.call, options.of(ReadOptions)
    names = given.pop("names", None)
    if isinstance(data, str | os.PathLike):
        if names is not None:
            raise SettingError("`names` is for arrays; a file names its own columns")
        source = call.text(Path(data).expanduser())
    else:
        frame, implied = lay_out(data, names)
        source, given = table_of(call, frame), implied | given
    settings = ffi.new("relq_read_settings *", {"progress": call.progress, "warn": call.warn})
    fill(call, settings, given)
    return source, settings


def counts_of(data: Data, options: Options) -> Pointer:
    source, settings = _opened(data, options)
    read = lib.relq_counts_from_table if options.call.reads_memory else lib.relq_counts_read
    return options.call.make(read, lib.relq_counts_free, source, settings)


def qtable_of(data: Data, options: Options) -> tuple[Pointer, Pointer]:
    """A Q table and NULL, or NULL and counts."""
    if is_q(data):
        lay_out = partial(q_table, visits=options.given.get("visits"))
        source, settings = _opened(data, options, lay_out)
    else:
        options.refuse(["visits"], "is for a Q array; a Q table has a column of that name")
        source, settings = _opened(data, options)
    read = lib.relq_qtable_from_table if options.call.reads_memory else lib.relq_qtable_read
    table = ffi.new("relq_qtable **")
    try:
        counts = options.call.make(read, lib.relq_counts_free, source, settings, table)
    finally:
        owned = ffi.gc(table[0], lib.relq_qtable_free)
    return owned, counts
