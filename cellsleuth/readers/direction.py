"""Whether a log is of a download or an upload test, and the columns of that direction."""

from contextlib import suppress

import numpy as np

from cellsleuth.drive.log import Flags, Floats, Rows
from cellsleuth.drive.scenario import Direction
from cellsleuth.drive.stretches import Stretches
from cellsleuth.errors import Argument, InputError
from cellsleuth.readers.headers.columns import RATE_FIELDS, names_uplink
from cellsleuth.readers.samples import phone_mbps
from cellsleuth.readers.tables.table import Table

# Acknowledgements take a few percent of a test's rate, and background traffic under 1 Mbps.
_TEST_MBPS, _TIMES_THE_OTHER, _TEST_S = 1.5, 5, 5
_MOST_ACK_SHARE, _TEST_RATE_SHARE, _UNCHANGED_SHARE = 0.08, 0.25, 0.8
_TESTS = {"downlink": "a download", "uplink": "an upload"}


def in_direction(
    table: Table, time_s: Floats, asked: Direction | None
) -> tuple[Table, Direction, Flags | None]:
    """The table with that direction's columns, and the rows of any test in the other direction.

    Unless a direction is asked for, it is the one that carries more.
    """
    named = [c.words for c in table.columns if c.named_by_user and c.field in RATE_FIELDS]
    tables: dict[Direction, Table] = {"downlink": table, "uplink": table.uplink()}
    if asked and not _has_rate(tables[asked]):
        raise InputError(
            t"The log has no {asked} throughput. Leave the direction out, or name the column with "
            t"{Argument('columns', 'throughput=HEADER')}."
        )
    if named or not table.has_uplink:
        direction = asked or ("uplink" if any(map(names_uplink, named)) else "downlink")
        return tables[direction], direction, None

    second = np.unique_inverse(time_s // 1).inverse_indices
    down, up = (_peak_mbps(each.copy(), second) for each in tables.values())
    tests = {"downlink": _is_test(down, up), "uplink": _is_test(up, down)}
    uploads = tests["uplink"].sum() >= _TEST_S and up.sum() > down.sum()
    only_uplink = not _has_rate(table) and _has_rate(tables["uplink"])
    direction = asked or ("uplink" if uploads or only_uplink else "downlink")
    other = "downlink" if direction == "uplink" else "uplink"
    if tests[other].sum() < _TEST_S:
        return tables[direction], direction, None
    paused = _in_turn(tests[other], *((up, down) if direction == "uplink" else (down, up)))
    when = ", whose time counts as a pause" if paused.any() else " at the same time"
    tables[direction].notes.append(
        f"The log also has {_TESTS[other]} test{when}. "
        f"To diagnose that, set the direction to {other}."
    )
    return tables[direction], direction, paused[second]


def _in_turn(other_test: Flags, mbps: Floats, other_mbps: Floats) -> Flags:
    """The seconds in which the other test runs in place of this one, and not beside it."""
    at_test_rate = mbps >= _TEST_RATE_SHARE * np.percentile(mbps, 90)
    together = Stretches.of(_both_loaded(mbps, other_mbps) & at_test_rate)
    paused = other_test.copy()
    paused[together[together.end - together.first >= _TEST_S].rows()] = False

    # If the other test was running beside this one already, or goes on so, this one has dropped.
    turns = Stretches.of(paused)
    steps = np.arange(_TEST_S)
    beside = np.array([turns.first[:, None] - 1 - steps, turns.end[:, None] + steps])
    own, other = (
        np.median(np.pad(rate, (0, _TEST_S))[beside], axis=2) for rate in (mbps, other_mbps)
    )
    ran = _both_loaded(own, other) | (other >= _UNCHANGED_SHARE * turns.mean(other_mbps))
    fell = own > np.maximum(_TEST_MBPS, 2 * turns.mean(mbps))
    testing = ~np.pad(paused, (0, _TEST_S))[beside].any(axis=2)
    paused[turns[(ran & fell & testing).any(axis=0)].rows()] = False
    return paused


def _both_loaded(mbps: Floats, other_mbps: Floats) -> Flags:
    """Whether even the slower direction carries more than the other's acknowledgements."""
    slower, faster = np.minimum(mbps, other_mbps), np.maximum(mbps, other_mbps)
    return np.asarray(slower > np.maximum(_TEST_MBPS, _MOST_ACK_SHARE * faster))


def _has_rate(table: Table) -> bool:
    return any(table.filled(field, rank) for field in RATE_FIELDS for rank in table.ranks(field))


def _peak_mbps(table: Table, second: Rows) -> Floats:
    """In each second, since a tool may log the two directions on rows of their own."""
    peaks = np.zeros(second.max() + 1)
    # If it is the chosen direction that cannot be read, reading it says why.
    with suppress(InputError):
        np.fmax.at(peaks, second, phone_mbps(table))
    return peaks


def _is_test(mbps: Floats, other_mbps: Floats) -> Flags:
    """The other direction may have been logged a second earlier or later."""
    around = np.pad(other_mbps, 1)
    other = np.where(other_mbps > 0, other_mbps, np.minimum(around[:-2], around[2:]))
    return np.asarray(mbps > np.maximum(_TEST_MBPS, _TIMES_THE_OTHER * other))
