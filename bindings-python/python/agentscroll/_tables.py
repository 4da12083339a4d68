"""Tables that the core builds, on their way to other libraries."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from agentscroll import _native
from agentscroll._generated import Diagnostic

if TYPE_CHECKING:
    import pandas
    import polars


class Table:
    """Rows in Arrow's memory format. DuckDB and other readers of Arrow streams take it as it is.

    Attributes:
        name: Which of the `Tables` it is.
        diagnostics: The warnings and errors of the sources: what the rows may lack.
    """

    name: str
    diagnostics: list[Diagnostic]

    def __init__(self, name: str, table: _native.Table, diagnostics: list[Diagnostic]) -> None:
        self._table, self.name, self.diagnostics = table, name, diagnostics

    @property
    def columns(self) -> list[str]:
        """The names of the columns, which depend on no data."""
        return self._table.columns()

    @property
    def redactions(self) -> dict[str, int]:
        """How many secrets of each kind `redact` removed from all that was read for it."""
        return dict(self._table.redactions())

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` over the same memory."""
        import pyarrow

        return pyarrow.table(self)

    def to_pandas(self) -> pandas.DataFrame:
        """A DataFrame whose counts stay integers where some are unknown. It needs pyarrow."""
        import pandas
        import pyarrow

        types: dict[Any, Any] = {
            pyarrow.int64(): pandas.Int64Dtype(),
            pyarrow.bool_(): pandas.BooleanDtype(),
        }
        if pandas.__version__.startswith("2."):
            # Its default is an object for each string.
            types[pyarrow.string()] = types[pyarrow.large_string()] = pandas.StringDtype("pyarrow")
        frame: pandas.DataFrame = self.to_arrow().to_pandas(types_mapper=types.get)
        return frame

    def to_polars(self) -> polars.DataFrame:
        """A polars DataFrame."""
        import polars

        return polars.DataFrame(self)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.stream()

    def __len__(self) -> int:
        return self._table.rows()

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self):,} rows, {len(self.columns)} columns>"


class Tables:
    """The tables of a history. Each is read when it is first touched, and then kept."""

    def __init__(self, read: Callable[[str], Table]) -> None:
        self._read = cache(read)

    @property
    def sessions(self) -> Table:
        """A row for each session."""
        return self._read("sessions")

    @property
    def messages(self) -> Table:
        """A row for each message."""
        return self._read("messages")

    @property
    def tool_calls(self) -> Table:
        """A row for each tool call, with its result."""
        return self._read("tool_calls")

    @property
    def usage(self) -> Table:
        """A row for each model call, without those that a fork has inherited."""
        return self._read("usage")

    @property
    def file_edits(self) -> Table:
        """A row for each change to a file."""
        return self._read("file_edits")

    def __repr__(self) -> str:
        return "<Tables: sessions, messages, tool_calls, usage, file_edits>"
