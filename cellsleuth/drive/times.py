"""A column of times, however it is spelled, as seconds on the log's own clock."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from math import nan
from typing import Literal

import numpy as np
from dateutil.parser import parse

from cellsleuth.drive.log import EPOCH, Floats

DateOrder = Literal["dmy", "mdy"]

DAY_S = 86_400

_STAMP = re.compile(
    r"(?:(?P<date>.{6,30}?)(?:[ T_:]|, ?| +- )+)?(?P<h>\d\d?)(?P<mark>[:.])(?P<m>\d\d)"
    r"(?:(?P=mark)(?P<s>\d\d)(?:[.,:](?P<part>\d{1,9}))?|(?<=:\d\d))"
    r" ?(?P<half>[AP]M)? ?(?:Z|UTC|GMT)?(?:[-+]\d\d:?\d\d)?",
    re.I,
)
_NUMERIC_DATE = re.compile(r"(\d{1,4})([-/. ])(\d\d?)\2(\d{1,4})\.?")
_SPREADSHEET_EPOCH_DAYS = 25_569


def seconds(texts: Sequence[str], unit: str = "", order: DateOrder | None = None) -> Floats:
    """NaN for what is not a time. A time of day with no date falls on the first day of 1970.

    Raises ValueError for dates that read both ways, unless `order` says which.
    """
    values = np.full(len(texts), nan)
    spelled: dict[str, list[int]] = {}
    for row, text in enumerate(texts):
        if text[4:5] == "-" and len(text) > 15 and (moment := _iso(text)):
            values[row] = (moment - EPOCH).total_seconds()
        elif len(text) < 64 and (stamp := _STAMP.fullmatch(text)):
            values[row] = _time_of_day_s(stamp)
            if stamp["date"]:
                spelled.setdefault(stamp["date"], []).append(row)
        else:
            values[row] = _counted_s(text, unit)
    for rows, start_s in zip(spelled.values(), midnights_s(list(spelled), order), strict=True):
        values[rows] += start_s
    return values


def midnights_s(dates: Sequence[str], order: DateOrder | None) -> Floats:
    """The start of each date. One date that can only be read one way settles them all."""
    readings = {
        kind: np.array([_midnight_s(text, kind) for text in dates]) for kind in ("dmy", "mdy")
    }
    if order:
        return readings[order]
    day_first, month_first = readings.values()
    failures = np.isnan(day_first).sum() - np.isnan(month_first).sum()
    if failures:
        return month_first if failures > 0 else day_first
    for text, one, other in zip(dates, day_first, month_first, strict=True):
        # No country writes the month first with dots.
        if abs(one - other) > 0 and "." not in text:
            raise ValueError(
                f'has the date "{text}", which could be day first or month first. '
                "Say which with --date-order dmy or --date-order mdy"
            )
    return day_first


def _iso(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.replace(tzinfo=None) if moment.tzinfo else moment


def _time_of_day_s(stamp: re.Match[str]) -> float:
    hour, minute, second = int(stamp["h"]), int(stamp["m"]), int(stamp["s"] or 0)
    if hour > 23 or minute > 59 or second > 60:
        return nan
    if stamp["half"]:
        hour = hour % 12 + 12 * (stamp["half"].upper() == "PM")
    return 3600 * hour + 60 * minute + second + float(f"0.{stamp['part'] or 0}")


def _counted_s(text: str, unit: str) -> float:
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
    if 36_526 < count < 73_000 and len(text) > 9:
        return round((count - _SPREADSHEET_EPOCH_DAYS) * DAY_S, 3)
    return nan


def _midnight_s(text: str, order: str) -> float:
    try:
        if numeric := _NUMERIC_DATE.fullmatch(text.removesuffix(" 00:00:00")):
            first, middle, last = (int(numeric[group]) for group in (1, 3, 4))
            year = last + 2000 * (last < 100)
            parts = (year, middle, first) if order == "dmy" else (year, first, middle)
            day = date(*((first, middle, last) if first > 31 else parts))
        elif re.fullmatch(r"\d{8}", text) or (
            len(text) < 40 and re.search(r"\d{4}|\d-\w+-\d", text)
        ):
            day = parse(text, default=EPOCH, ignoretz=True).date()
        else:
            return nan
    except (ValueError, ArithmeticError):
        return nan
    return float((day - EPOCH.date()).days * DAY_S)
