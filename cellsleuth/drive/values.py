"""Numbers and times as people type them. What is ambiguous raises ValueError with the reason."""

import re
from datetime import datetime
from math import isfinite, nan

from cellsleuth.drive.scenario import EPOCH

MISSING = frozenset({"", "-", "--", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "none"})

QUANTITY = r"(?<![\d.,])(\d{1,9}(?:[.,]\d{1,9}){0,3})"
"""A pattern that captures a number in a sentence, for `stated_number`."""

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def number(text: str, decimal_comma: bool = False) -> float:
    """A table's value, or NaN for a blank."""
    if text.casefold() in MISSING:
        return nan
    plain = re.sub(r"[\s']", "", text).replace("\u2212", "-")
    if decimal_comma:
        plain = plain.translate({ord(","): ".", ord("."): ","})
    if _GROUPED.fullmatch(plain):
        plain = plain.replace(",", "")
    try:
        value = float(plain)
    except ValueError:
        value = nan
    if not isfinite(value):
        raise ValueError("is not a number")
    return value


def has_decimal_comma(text: str) -> bool:
    """Whether a value has a comma that cannot be grouping thousands."""
    return bool(re.fullmatch(r"[-+\u2212]?[\d.]+,\d+", text)) and not _GROUPED.fullmatch(text)


def stated_number(text: str) -> float:
    """A number in an English sentence: 1,000 is a thousand and 1,5 is one and a half."""
    try:
        return number(text, has_decimal_comma(text))
    except ValueError:
        return nan


def seconds(text: str) -> float:
    """A time as seconds on the log's own clock. A UTC offset is applied, then dropped."""
    if re.fullmatch(r"\d{10}(\.\d+)?", text):
        return float(text)
    if re.fullmatch(r"\d{13}", text):
        return int(text) / 1000
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _spelled_time(text)
    return moment.timestamp() if moment.tzinfo else (moment - EPOCH).total_seconds()


def _spelled_time(text: str) -> datetime:
    from dateutil.parser import parse

    if ":" not in text or len(text) > 64:
        raise ValueError("is not a time such as 2026-03-14 09:30:00")
    try:
        month_first = parse(text, default=EPOCH, ignoretz=True)
        day_first = parse(text, default=EPOCH, ignoretz=True, dayfirst=not text[:4].isdigit())
    except (ValueError, ArithmeticError):
        raise ValueError("is not a time such as 2026-03-14 09:30:00") from None
    # No country writes the month first with dots.
    if month_first != day_first and not re.match(r"\d\d?\.\d\d?\.", text):
        raise ValueError("could be day first or month first; write the year first")
    return day_first
