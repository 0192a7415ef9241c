"""Whether a column of numbers has a decimal point or a decimal comma."""

from collections.abc import Callable, Sequence
from functools import cached_property

from cellsleuth.errors import InputError
from cellsleuth.readers.headers.columns import Column
from cellsleuth.readers.tables.values import has_decimal_comma, has_decimal_point, may_be_grouped

# The decimal mark of the spreadsheets that save with each separator.
_USUAL_MARKS = {";": ",", "\t": "."}
# Among this many values with decimals, some would end in a zero or have lost it.
_ENOUGH_VALUES = 30


class DecimalMarks:
    """`sample` gives some of a column's distinct texts."""

    def __init__(
        self, columns: Sequence[Column], sample: Callable[[Column], Sequence[str]], separator: str
    ) -> None:
        self._columns, self._sample, self._separator = columns, sample, separator

    def uses_comma(self, column: Column) -> bool:
        """As the table does, unless the column's own values show otherwise."""
        texts = self._sample(column)
        if self._separator in _USUAL_MARKS and (mark := _thousands_mark(texts)):
            return mark == "."
        if self._any_comma:
            return not any(map(has_decimal_point, texts))
        if self._separator not in _USUAL_MARKS or self._any_point:
            return False
        # No value shows which the decimal mark is, so 1.281 and 1,281 could each be either.
        doubtful = next(filter(may_be_grouped, texts), "")
        if not doubtful or column.field.endswith(("pci", "cell_id", "arfcn")):
            return "." in doubtful
        usual = _USUAL_MARKS[self._separator]
        if (usual in doubtful) == _has_whole_numbers(texts):
            raise InputError(
                f'The mark in "{doubtful}" under "{column.header}" could stand for decimals or '
                "thousands. Save the file without thousands separators, or with commas between "
                "its columns."
            )
        return usual == ","

    @cached_property
    def _any_point(self) -> bool:
        numeric = (column for column in self._columns if column.field not in ("time", "date"))
        return any(has_decimal_point(text) for column in numeric for text in self._sample(column))

    @cached_property
    def _any_comma(self) -> bool:
        # A list of neighbours has commas between its entries.
        single = (column for column in self._columns if column.field != "neighbors")
        samples = map(self._sample, single)
        texts = (text for sample in samples if "," in "".join(sample) for text in sample)
        return any(map(has_decimal_comma, texts))


def _has_whole_numbers(texts: Sequence[str]) -> bool:
    """A column with 1.281 and 950 uses the point for thousands: fixed decimals give 950.000."""
    return any(text.isdigit() and text != "0" for text in texts)


def _thousands_mark(texts: Sequence[str]) -> str:
    """The mark of a column such as 950, 1.100 and 1.281, whatever the other columns use."""
    marked = [text for text in texts if "." in text or "," in text]
    if not (marked and all(map(may_be_grouped, marked)) and _has_whole_numbers(texts)):
        return ""
    marks = {text[-4] for text in marked}
    zeros_kept = any(text.endswith("0") for text in marked) or len(marked) >= _ENOUGH_VALUES
    return marks.pop() if zeros_kept and marks in ({"."}, {","}) and len(marked) > 1 else ""
