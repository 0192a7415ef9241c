"""A column of times, however it is spelled, as seconds on the log's own clock."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from math import nan
from typing import Literal

import numpy as np
from dateutil.parser import parse

from cellsleuth.drive.log import EPOCH, Floats
from cellsleuth.errors import Argument, InputError

DateOrder = Literal["dmy", "mdy", "ymd"]

DAY_S = 86_400

_STAMP = re.compile(
    r"(?:(?P<date>.{6,30}?)(?:[ T_:]|, ?| +- )+)?(?P<h>\d\d?)(?P<mark>[:.])(?P<m>\d\d)"
    r"(?:(?P=mark)(?P<s>\d\d)(?:[.,:](?P<part>\d{1,9}))?|(?<=:\d\d))"
    r" ?(?P<half>[AP]M)? ?(?P<zone>Z|UTC|[A-Z]{2,4}T|MSK|WIB)? ?(?P<offset>[-+]\d\d?(?::?\d\d)?)?",
    re.I,
)
_NUMERIC_DATE = re.compile(r"(\d{1,4})([-/. ])(\d\d?)\2(\d{1,4})\.?")
_COMPACT = re.compile(r"(20\d{6})[_T -]?(\d{6}(?:\.\d+)?)")
_CTIME = re.compile(r"\w{3} \w{3} +\d\d? [\d:.]{8,15} (?:\w{3,4} )?\d{4}")
_PLAIN_LINES = re.compile(r"(?:20[0-9-]{8}[ T][0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]{1,6})?\n)*+")
_BLOCK = 4096
_LATEST_S = 4e9
_SPREADSHEET_EPOCH_DAYS = 25_569


def seconds(texts: Sequence[str], unit: str = "", order: DateOrder | None = None) -> Floats:
    """NaN for what is not a time. A time of day with no date falls on the first day of 1970.

    Raises InputError for dates that read both ways, unless `order` says which.
    """
    values = np.full(len(texts), nan)
    spelled: dict[str, list[int]] = {}
    zone = None
    # A spreadsheet's day number with few decimals is a time only among others with many.
    precise = any(len(text) > 9 for text in texts[:_BLOCK])
    for row, text in _read_plain_blocks(texts, values):
        if moment := _whole(text):
            if moment.tzinfo:
                # The first offset is the log's clock, so that a change to summer time is no gap.
                zone = zone or moment.tzinfo
                moment = moment.astimezone(zone).replace(tzinfo=None)
            values[row] = (moment - EPOCH).total_seconds()
        elif len(text) < 64 and (stamp := _STAMP.fullmatch(text)):
            values[row] = _time_of_day_s(stamp)
            if stamp["date"]:
                spelled.setdefault(stamp["date"], []).append(row)
        else:
            values[row] = _counted_s(text, unit, precise)
    for rows, start_s in zip(spelled.values(), midnights_s(list(spelled), order), strict=True):
        values[rows] += start_s
    # Far-off dates, such as 9999-12-31, are placeholders.
    return np.where(np.abs(values) < _LATEST_S, values, nan)


def utc_offset_s(text: str, unit: str = "") -> float:
    """How far a time's clock is ahead of UTC, or NaN if it does not say."""
    stamp = _STAMP.fullmatch(text[:64])
    if stamp and (offset := stamp["offset"]):
        digits = offset[1:].replace(":", "")
        hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
        return (3600 * hours + 60 * minutes) * (-1 if offset[0] == "-" else 1)
    named = stamp and (stamp["zone"] or "").upper() in ("Z", "UTC", "GMT")
    unix = not _whole(text) and _counted_s(text, "", precise=False) > 0
    return 0 if named or unix or unit == "utc" else nan


def midnights_s(dates: Sequence[str], order: DateOrder | None) -> Floats:
    """The start of each date. One date that can only be read one way settles them all."""

    def read(kind: str) -> Floats:
        return np.array([_midnight_s(text, kind) for text in dates])

    if order:
        return read(order)
    for text in dates:
        if re.fullmatch(r"\d\d-\d\d-\d\d", text):
            raise InputError(
                t'has the date "{text}", whose year could be first or last. '
                t"Say which with {Argument('date_order', 'ymd')}, dmy or mdy"
            )
    day_first, month_first = read("dmy"), read("mdy")
    failures = np.isnan(day_first).sum() - np.isnan(month_first).sum()
    if failures:
        return month_first if failures > 0 else day_first
    for text, one, other in zip(dates, day_first, month_first, strict=True):
        # No country writes the month first with dots.
        if abs(one - other) > 0 and "." not in text:
            raise InputError(
                t'has the date "{text}", which could be day first or month first. '
                t"Say which with {Argument('date_order', 'dmy')} or {Argument('date_order', 'mdy')}"
            )
    return day_first


def _read_plain_blocks(texts: Sequence[str], values: Floats) -> Iterator[tuple[int, str]]:
    """Fills in, a block at a time, the times that numpy can read. Yields the other rows."""
    for start in range(0, len(texts), _BLOCK):
        block = texts[start : start + _BLOCK]
        with suppress(ValueError):
            if _PLAIN_LINES.fullmatch("\n".join(block) + "\n"):
                microseconds = np.array(block, dtype="datetime64[us]").astype(np.int64)
                values[start : start + _BLOCK] = microseconds / 1e6
                continue
        yield from enumerate(block, start)


def _whole(text: str) -> datetime | None:
    """The spellings that can be read only one way."""
    try:
        if text[4:5] == "-" and len(text) > 15 and "1800" < text < "2100":
            return datetime.fromisoformat(text)
        if compact := _COMPACT.fullmatch(text):
            return datetime.fromisoformat(f"{compact[1]}T{compact[2]}")
        return parse(text, ignoretz=True) if _CTIME.fullmatch(text) else None
    except ValueError, OverflowError:
        return None


def _time_of_day_s(stamp: re.Match[str]) -> float:
    hour, minute, second = int(stamp["h"]), int(stamp["m"]), int(stamp["s"] or 0)
    if hour > 23 or minute > 59 or second > 60:
        return nan
    if stamp["half"]:
        hour = hour % 12 + 12 * (stamp["half"].upper() == "PM")
    return 3600 * hour + 60 * minute + second + float(f"0.{stamp['part'] or 0}")


def _counted_s(text: str, unit: str, precise: bool) -> float:
    """Unix time in any decimal unit, a spreadsheet's day number, or elapsed time with its unit."""
    try:
        count = float(text.replace(",", "."))
    except ValueError:
        return nan
    for per_second in (1, 1e3, 1e6, 1e9):
        if 9e8 < count / per_second < 4e9:
            return count / per_second
    if unit in ("s", "ms"):
        return count / (1000 if unit == "ms" else 1) if 0 <= count < 9e8 else nan
    if 36_526 < count < 73_000 and precise:
        return round((count - _SPREADSHEET_EPOCH_DAYS) * DAY_S, 3)
    return nan


def _midnight_s(text: str, order: str) -> float:
    try:
        if numeric := _NUMERIC_DATE.fullmatch(text.removesuffix(" 00:00:00")):
            first, middle, last = (int(numeric[group]) for group in (1, 3, 4))
            year = last + 2000 * (last < 100)
            parts = (year, middle, first) if order == "dmy" else (year, first, middle)
            year_first = first + 2000 * (first < 100), middle, last
            day = date(*(year_first if first > 31 or order == "ymd" else parts))
        elif re.fullmatch(r"\d{8}", text) or (
            len(text) < 40 and re.search(r"\d{4}|\d-\w+-\d", text)
        ):
            day = parse(text, default=EPOCH, ignoretz=True).date()
        else:
            return nan
    except ValueError, ArithmeticError:
        return nan
    return float((day - EPOCH.date()).days * DAY_S)
