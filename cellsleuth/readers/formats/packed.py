"""A file's columns in little memory: their texts with few repeats, and a number for each row."""

from collections.abc import Iterator, Sequence
from typing import overload

import numpy as np
import polars as pl

from cellsleuth.readers.headers.columns import Column
from cellsleuth.readers.tables.table import Distinct

# These repeat only in adjacent rows, so a dictionary of them would cost and not save.
_EVER_NEW = "time", "longitude", "latitude"


class PackedColumns:
    """Takes blocks of text whose columns are named by their index."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._texts = {str(column.index): pl.Series(dtype=pl.String) for column in columns}
        # polars forgets a dictionary as soon as no series uses it.
        self._dictionaries = {
            str(column.index): pl.Series(dtype=pl.Categorical(pl.Categories.random()))
            for column in columns
            if column.field not in _EVER_NEW
        }
        self._codes = {name: [np.empty(0, np.uint8)] for name in self._dictionaries}
        # Number 0 is a blank.
        self._encodings = [
            (pl.col(name).cast(dictionary.dtype).to_physical() + 1).fill_null(0)
            for name, dictionary in self._dictionaries.items()
        ]

    def add(self, block: pl.DataFrame) -> None:
        for series in block.with_columns(self._encodings):
            if series.name in self._codes:
                codes = series.to_numpy()
                narrow = np.min_scalar_type(codes.max(initial=0))
                self._codes[series.name].append(codes.astype(narrow))
            else:
                self._texts[series.name].append(series)

    def take(self, index: int) -> Distinct:
        """Call once for a column, after the last `add`."""
        name = str(index)
        if name in self._codes:
            codes = np.concatenate(self._codes.pop(name))
            numbers = pl.Series(np.arange(codes.max(initial=0), dtype=np.uint32))
            every = pl.lit(numbers).cat.to(self._dictionaries[name].dtype).cast(pl.String)
            return _Texts(pl.select(pl.lit("").append(every.str.strip_chars())).to_series()), codes
        values = self._texts.pop(name).fill_null("")
        changes = values.ne_missing(values.shift())
        return _Texts(values.filter(changes).str.strip_chars()), changes.cum_sum().to_numpy() - 1


class _Texts(Sequence[str]):
    """Makes Python strings, which take several times the room, only while they are read."""

    def __init__(self, texts: pl.Series) -> None:
        self._texts = texts

    def __len__(self) -> int:
        return self._texts.len()

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return self._texts[index].to_list()
        return str(self._texts[int(index)])
