"""What every result offers: its text, its summary and its page."""

import html
import json
import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any, TypeAlias

import pandas as pd

from ._frames import frame_of
from ._library import Call, Pointer, ffi, with_keywords, write_whole, written
from ._options import Options, ViewOptions, fill

# A report's function and its first arguments, or what it wrote.
Report: TypeAlias = tuple[Pointer, ...] | bytes


class View:
    """The settings of a result's text and page."""

    def __init__(self, options: Options, title: str | None) -> None:
        self._call = Call()
        self.text = ffi.new("relq_text_settings *")
        fill(self._call, self.text, options.of(ViewOptions))
        self.page = ffi.new("relq_html_settings *", {"view": self.text})
        fill(self._call, self.page, {"title": title} if title else {})


class Result:
    """Reports are written when they are first asked for, or when the result is pickled."""

    def __init__(self, reports: Mapping[str, Report], *pointed_into: object) -> None:
        self._reports = dict(reports)
        self._pointed_into = pointed_into

    def _report(self, name: str) -> bytes:
        report = self._reports[name]
        return report if isinstance(report, bytes) else written(*report)

    def _table(self, name: str, numbers: Mapping[str, str]) -> pd.DataFrame:
        return frame_of(self._report(name), numbers)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What the command's --json holds: the settings in force, the data's size, the results."""
        summary: dict[str, Any] = json.loads(self._report("json"))
        return summary

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """The report as one page that needs no network. With a `path`, it is also saved there."""
        page = self._report("html")
        if path is not None:
            write_whole(path, page)
        return page.decode()

    def __repr__(self) -> str:
        return with_keywords(self._report("text").decode())

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script apart from the notebook's.
        return (
            '<iframe title="relq" sandbox="allow-scripts" style="width:100%;height:48em;border:0" '
            f'srcdoc="{html.escape(self.to_html())}"></iframe>'
        )

    def __getstate__(self) -> dict[str, Any]:
        return {"_reports": {name: self._report(name) for name in self._reports}}
