"""A file's column in little memory: its texts with few repeats, and a small number for each row."""

from collections.abc import Iterator, Sequence
from typing import cast, overload

import numpy as np
import polars as pl

from cellsleuth.drive.table import Distinct

# These repeat only in adjacent rows, so a dictionary of them would cost and not save.
_EVER_NEW = "time", "longitude", "latitude"


class PackedColumn:
    def __init__(self, field: str) -> None:
        kind = pl.String() if field in _EVER_NEW else pl.Categorical(pl.Categories.random())
        # polars forgets a dictionary as soon as no series uses it.
        self._empty = pl.Series(dtype=kind)
        self._blocks: list[pl.Series] = []

    def add(self, texts: pl.Series) -> None:
        self._blocks.append(texts.cast(self._empty.dtype).to_physical().shrink_dtype())

    def take(self) -> Distinct:
        """Call once, after the last `add`."""
        blocks, self._blocks = self._blocks or [self._empty.to_physical()], []
        if self._empty.dtype == pl.String:
            values = pl.concat(blocks).fill_null("")
            changes = values.ne_missing(values.shift())
            texts, codes = values.filter(changes), changes.cum_sum() - 1
        else:
            numbers = pl.concat([block.cast(pl.UInt32) for block in blocks])
            blank = 0 if (last := numbers.max()) is None else cast(int, last) + 1
            every = pl.Series(np.arange(blank), dtype=pl.UInt32).cat.to(self._empty.dtype)
            texts, codes = every.cast(pl.String).append(pl.Series([""])), numbers.fill_null(blank)
        narrow = codes.to_numpy().astype(np.min_scalar_type(texts.len()))
        return _Texts(texts.str.strip_chars()), narrow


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
