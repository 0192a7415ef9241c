"""Reads a TeleLogs-style question: a drive table, a cell table, a target and options."""

import re
from math import floor, isfinite

from cellsleuth.drive.log import known
from cellsleuth.drive.scenario import Option, Scenario, Source
from cellsleuth.errors import Argument, InputError
from cellsleuth.readers.headers.columns import RATE_FIELDS, UNITS
from cellsleuth.readers.network.antennas import stated_codes
from cellsleuth.readers.network.sites import CELL_FIELDS, SETTING_FIELDS, read_cells, read_settings
from cellsleuth.readers.question_text import split_tables
from cellsleuth.readers.samples import as_log, read_columns, read_events, require_drive
from cellsleuth.readers.tables.table import Table
from cellsleuth.readers.tables.timeline import take_times
from cellsleuth.readers.tables.times import DateOrder
from cellsleuth.readers.tables.values import QUANTITY, stated_number

MAX_QUESTION_MB = 2
MAX_OPTIONS = 100

_RATES = UNITS["throughput_mbps"]
_TARGET = re.compile(
    r"(?:below|under|less than|lower than|<|target|threshold)(?: of| is| the|:)?[ *]{0,3}"
    rf"{QUANTITY}\s?({'|'.join(_RATES)})",
    re.I,
)
_WRAPPED_LINES = 3
_ASKS = re.compile(r"cause|option|choose|select|boxed", re.I)
_GIVES = re.compile(r"(given|notes?|remarks?)\W*$", re.I)
_OPTION = re.compile(
    r"[-*• ]{0,4}[(\[]?([A-Za-z]{0,2}\d{1,3}|[A-Za-z])\*{0,2}"
    r"(?: ?[:\uff1a](?!\d)|[)\]]:?|\.\s|\s[-\u2013]\s|\t)[*\s]{0,9}(\S.*)"
)


def is_question(text: str) -> bool:
    """Text that states a target or offers options, or that has too few lines to be a log."""
    lines = [line.strip() for line in text.splitlines()]
    # A log's rows may begin with a number and a tab, as an option does.
    prose = [line for line in lines if line.count("\t") < 2]
    return bool(_TARGET.search(text) or _options(prose)[0] or sum(map(bool, lines)) < 3)


def read_question(
    text: str, threshold_mbps: float | None = None, date_order: DateOrder | None = None
) -> Scenario:
    """`threshold_mbps` is the target for a question that states none."""
    if len(text) > MAX_QUESTION_MB * 10**6:
        raise InputError(f"The question is larger than the limit of {MAX_QUESTION_MB} MB.")
    tables, prose = split_tables(text)
    drive = _drive_table(tables)
    time_s = take_times(drive, date_order)
    log = as_log(time_s, read_columns(drive))
    events, codes = read_events(drive, time_s), stated_codes(prose)
    cells, settings = [], []
    for table in (table for table in tables if table is not drive and table.lines.size):
        if table.has("time") and table.has("event"):
            signalled = read_events(table, take_times(table, date_order)) or []
            events = sorted([*(events or []), *signalled])
        if table.has(*CELL_FIELDS) and not table.has("time"):
            cells += read_cells(table, codes)
        if table.has(*SETTING_FIELDS):
            settings += read_settings(table)
    options, other_prose = _options(prose)
    stated = _stated_target_mbps(other_prose)
    notes = []
    if stated is not None and threshold_mbps not in (None, stated):
        notes.append(f"The question's target of {stated:g} Mbps is used, not the one given.")
    target = threshold_mbps if stated is None else stated
    if target is None or not (isfinite(target) and target > 0):
        raise InputError(
            t'The question states no throughput target, such as "below 600 Mbps". '
            t"Add one, or give it with {Argument('threshold_mbps')}."
        )
    rates = known(log.throughput_mbps)
    span, mean_mbps = (time_s[0], time_s[-1]), float(rates.mean())
    origin = "given" if stated is None else "stated in the question"
    if options and rates.min() >= target:
        notes.append(f"No sample is under {target:g} Mbps, so the slower ones are diagnosed.")
        target, origin = floor(mean_mbps) + 1, "just above the question's mean"
    return Scenario(
        log,
        tuple(cells),
        target,
        tuple(settings),
        None if events is None else tuple(events),
        options,
        question=text,
        notes=tuple(notes),
        source=Source("", drive.used, *span, mean_mbps, origin),
    )


def _drive_table(tables: list[Table]) -> Table:
    drives = [t for t in tables if t.has(*RATE_FIELDS, "rsrp_dbm")]
    drives = [table for table in drives if table.lines.size] or drives
    drives = drives or [table for table in tables if table.has("time") and not table.has("event")]
    if not drives:
        raise InputError(
            "No drive-test table was found. A question needs a table with a header line, "
            'such as "Time|Serving PCI|Throughput (Mbps)", and one line for each sample.'
        )
    if len(drives) > 1:
        raise InputError(f"The question has {len(drives)} different drive-test tables. Keep one.")
    require_drive(drives[0], "drive-test table")
    return drives[0]


def _options(prose: list[str]) -> tuple[tuple[Option, ...], list[str]]:
    """The labelled lines that the question asks to choose from, and the prose without them."""
    runs: list[dict[int, Option]] = []
    for position, line in enumerate(prose):
        match = _OPTION.match(line)
        if not match:
            continue
        run, option = runs[-1] if runs else {}, Option(match[1], match[2])
        previous = next(reversed(run), -_WRAPPED_LINES - 2)
        between = prose[max(previous + 1, position - _WRAPPED_LINES) : position]
        if position - previous > _WRAPPED_LINES + 1 or not _continues(
            run[previous], option, between
        ):
            runs.append(run := {})
        elif between:
            run[previous] = Option(run[previous].label, " ".join([run[previous].text, *between]))
        run[position] = option
        if len(run) > MAX_OPTIONS:
            raise InputError(f"A question may offer at most {MAX_OPTIONS} options.")

    def likeness(run: dict[int, Option]) -> tuple[bool, int, int]:
        lead_in = " ".join(prose[max(0, min(run) - 2) : min(run)])
        asks = bool(_ASKS.search(lead_in[-500:])) - bool(_GIVES.search(lead_in[-500:]))
        return len(run) > 1, asks, len(run)

    listed = max(runs, key=likeness, default={})
    if len(listed) < 2:
        return (), prose
    last = max(listed)
    if (rest := "".join(prose[last + 1 : last + 2]))[:1].islower():
        listed[last] = Option(listed[last].label, f"{listed[last].text} {rest}")
    labels = [option.label.casefold() for option in listed.values()]
    for option in listed.values():
        if labels.count(option.label.casefold()) > 1:
            raise InputError(f"Two options are labelled {option.label}. Give each its own label.")
    return tuple(listed.values()), [line for i, line in enumerate(prose) if i not in listed]


def _continues(previous: Option, option: Option, between: list[str]) -> bool:
    """Whether what lies between two labelled lines is the wrapped end of the first."""
    if not between:
        return True
    heading = between[-1].endswith((":", "\uff1a"))
    return not heading and previous.label[0].isdigit() == option.label[0].isdigit()


def _stated_target_mbps(prose: list[str]) -> float | None:
    # Every unit of throughput ends in one of these, and they are far quicker to look for.
    rated = (line for line in prose if "ps" in (lowered := line.casefold()) or "/s" in lowered)
    found = (match for line in rated for match in _TARGET.findall(line))
    targets = sorted({stated_number(value) * _RATES[unit.lower()] for value, unit in found})
    if len(targets) > 1:
        raise InputError(
            f"The question states two throughput targets, {targets[0]:g} and {targets[1]:g} Mbps. "
            "Keep one."
        )
    return targets[0] if targets else None
