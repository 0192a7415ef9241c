"""Numbers as people type them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from math import isfinite, nan

MISSING = frozenset({"", "-", "--", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "none"})

QUANTITY = r"(?<![\d.,])(\d{1,9}(?:[.,]\d{1,9}){0,3})"
"""A pattern that captures a number in a sentence, for `stated_number`."""

_SWAPPED = str.maketrans(",.", ".,")
_NARROWED = str.maketrans("\u2212\uff0d\uff0b\uff0e\uff05", "--+.%")
_COORDINATE = re.compile(
    r"(?P<before>[-NSEW]?) ?"
    r"""(?P<parts>(?:[\d.,]{1,20}(?:[°'"\u2032\u2033 ]{1,3}|(?![\d.,]))){1,3})"""
    r"(?P<after>[NSEW]?)"
)
# As a spreadsheet's accounting formats write a negative number.
_SIGN_ELSEWHERE = re.compile(r"^(?:\(([\d.,]+)\)|([\d.,]+)-)$")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def number(text: str, decimal_comma: bool = False) -> float:
    """A table's value, or NaN for a blank."""
    try:
        value = float(text.translate(_SWAPPED) if decimal_comma else text)
    except ValueError:
        value = nan
    if isfinite(value):
        return value
    if text.casefold() in MISSING:
        return nan
    plain = re.sub(r"[\s'%]", "", text.translate(_NARROWED))
    plain = _SIGN_ELSEWHERE.sub(r"-\1\2", plain)
    plain = plain.translate(_SWAPPED) if decimal_comma else plain
    with suppress(ValueError):
        value = float(plain.replace(",", "") if _GROUPED.fullmatch(plain) else plain)
    if not isfinite(value):
        raise ValueError("is not a number")
    return value


def numbers(texts: Sequence[str], decimal_comma: bool = False) -> list[float]:
    """`number` of each text, but quicker where all are blank or spelled as Python spells them."""
    if not decimal_comma:
        with suppress(ValueError):
            values = [nan if text in MISSING else float(text) for text in texts]
            # Only the blanks are this very NaN. Any other, or an infinity, is from a word.
            if sum(map(isfinite, values)) + values.count(nan) == len(values):
                return values
    return [number(text, decimal_comma) for text in texts]


def without_units(texts: Sequence[str], units: tuple[str, ...]) -> list[str]:
    """Takes one of these units, in any case, off the end of each text."""
    unit = re.compile(rf"(?<=\d) ?(?:{'|'.join(map(re.escape, units))})$", re.I)
    return [unit.sub("", text) for text in texts]


def degrees(texts: Sequence[str], decimal_comma: bool = False) -> list[float]:
    """Like `numbers`, and also N50.5, 9.25 W or 50°30'15"N."""
    try:
        return numbers(texts, decimal_comma)
    except ValueError:
        return [_coordinate(text, decimal_comma) for text in texts]


def _coordinate(text: str, decimal_comma: bool) -> float:
    if not (match := _COORDINATE.fullmatch(text)):
        return number(text, decimal_comma)
    parts = re.findall(r"[\d.]+", match["parts"].replace(",", "."))
    size = sum(number(part) / 60**place for place, part in enumerate(parts))
    return -size if {match["before"], match["after"]} & {"S", "W", "-"} else size


def has_decimal_comma(text: str) -> bool:
    """Whether a value has a comma that cannot be grouping thousands."""
    return bool(re.fullmatch(r"[-+\u2212]?[\d.]+,\d+", text)) and not _GROUPED.fullmatch(text)


def has_decimal_point(text: str) -> bool:
    return has_decimal_comma(text.translate(_SWAPPED))


def may_be_grouped(text: str) -> bool:
    return bool(_GROUPED.fullmatch(text) or _GROUPED.fullmatch(text.translate(_SWAPPED)))


def stated_number(text: str) -> float:
    """A number in an English sentence: 1,000 is a thousand and 1,5 is one and a half."""
    try:
        return number(text, has_decimal_comma(text))
    except ValueError:
        return nan
