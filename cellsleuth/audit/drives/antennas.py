"""Crossed feeders, and azimuths and positions that the drives contradict.

Each mast's measurements are fitted by the table as it stands, and by every single mistake in it.
A mistake is reported only if it explains most of what the table does not.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from cellsleuth.audit.drives.survey import Survey
from cellsleuth.audit.findings import Finding, Proposal, counted, length, named
from cellsleuth.audit.inventory import Inventory
from cellsleuth.audit.tables.sites import moved
from cellsleuth.drive.earth import EARTH_RADIUS_M
from cellsleuth.drive.log import Floats, typical
from cellsleuth.radio.antenna import Sight
from cellsleuth.radio.geometry import offset_m, turn_deg

# In units of log-likelihood: what a mistake must gain, and how much a freer one must gain more.
_EVIDENCE, _EXPLAINED_SHARE = 8, 1 / 3
_PRICE = {"crossed": 0, "weak": 3, "turned": 2, "moved": 6}
_LEAST_PLACES = {"crossed": 4, "weak": 4, "turned": 4, "moved": 8}
_SMOOTHEST = 0.6
# The standard deviations of a sound mast from its table.
_SOUND_TURN_DEG, _SOUND_MOVE_M, _SOUND_LOSS_DB = 7, 30, 3
_LEAST_TURN_DEG, _LEAST_MOVE_M, _LEAST_LOSS_DB = 30, 150, 12
_TURNS_DEG = np.arange(-180, 180, 5.0)
_LOSSES_DB = np.array([-8, -4, 4, 8, 12, 16, 20, 25, 30, 60.0])
_GRID = np.linspace(-1, 1, 9)


@dataclass(frozen=True)
class _Explanation:
    mistake: str
    misfit: float
    finding: Finding


def contradiction(inventory: Inventory, survey: Survey) -> Finding | None:
    as_listed = survey.levels_db(survey.sight)
    least = _EVIDENCE * _SMOOTHEST + survey.noise / 3
    if survey.misfit(as_listed) < least:
        return None
    turned = [survey.misfit(_with_turns(survey, column)) for column in range(len(survey.cells))]
    weakened = [
        survey.misfit(_with_losses(as_listed, column)) for column in range(len(survey.cells))
    ]
    east_m, north_m = _around(0, 0, _SOUND_MOVE_M * np.array([-2.0, 0.0, 2.0]))
    sound = min(
        np.min(
            _misfit_at(survey, east_m, north_m)
            + (np.hypot(east_m, north_m) / _SOUND_MOVE_M) ** 2 / 2
        ),
        np.min(turned + (_TURNS_DEG / _SOUND_TURN_DEG) ** 2 / 2),
        np.min(weakened + (_LOSSES_DB / _SOUND_LOSS_DB) ** 2 / 2),
    )
    if sound < least:
        return None
    explanations = [
        *_crossed(survey, as_listed),
        *_turned(survey, as_listed, turned),
        *_weak(survey, as_listed, weakened),
        *_moved(inventory, survey),
    ]
    explanations = [found for found in explanations if _is_witnessed(survey, found.mistake)]
    best = min(explanations, key=_priced, default=None)
    if best is None or best.misfit > (1 - _EXPLAINED_SHARE) * sound:
        return None
    # What the best explanation leaves shows how rough the terrain is, once there are many places.
    roughness = max(_SMOOTHEST, (best.misfit + 3) / (survey.noise + 3))
    evidence = (sound - best.misfit) / roughness - _PRICE[best.mistake]
    return best.finding if evidence >= _EVIDENCE else None


def _is_witnessed(survey: Survey, mistake: str) -> bool:
    """One reflection can put the wrong sector ahead in a few places, but hardly two sectors."""
    both_sides = mistake == "crossed" and np.unique(survey.strongest).size > 1
    return both_sides or survey.strongest.size >= _LEAST_PLACES[mistake]


def _priced(explanation: _Explanation) -> float:
    return explanation.misfit + _PRICE[explanation.mistake]


def _crossed(survey: Survey, as_listed: Floats) -> Iterator[_Explanation]:
    """Two sectors are on each other's antennas, or three are each on the next."""
    cells = survey.cells
    aimed = [column for column, cell in enumerate(cells) if not np.isnan(cell.azimuth_deg)]
    rings = [ring for size in (2, 3) for ring in permutations(aimed, size) if ring[0] == min(ring)]
    for ring in rings:
        if len({cells[column].pci for column in ring}) < len(ring):
            continue
        antenna = dict(zip(ring, (*ring[1:], ring[0]), strict=True))
        levels = as_listed[..., [antenna.get(column, column) for column in range(len(cells))]]
        # A ring of three takes two mistakes.
        misfit = survey.misfit(levels).item() + 2 * (len(ring) - 2)
        swaps = [(cells[own], cells[other]) for own, other in antenna.items()]
        fits = " and ".join(f"PCI {a.pci} at {b.azimuth_deg:g}" for a, b in swaps)
        names = " and ".join(named(cell) for cell, _ in swaps)
        finding = Finding(
            "crossed_feeders",
            tuple(cell for cell, _ in swaps),
            f"{''.join(_where_strongest(survey, column) for column in ring)}"
            f"{_places(survey)} fit {fits} degrees.",
            f"Check the feeders and fibres of {names}, and put each on its own antenna. "
            "If the mast is wired as planned, exchange their azimuths in the table.",
            tuple(Proposal(a, "azimuth_deg", b.azimuth_deg) for a, b in swaps),
        )
        yield _Explanation("crossed", misfit, finding)


def _turned(survey: Survey, as_listed: Floats, turned: list[Floats]) -> Iterator[_Explanation]:
    for column, (cell, misfits) in enumerate(zip(survey.cells, turned, strict=True)):
        if np.isnan(cell.azimuth_deg) or np.isnan(survey.rsrp_dbm[:, column]).all():
            continue
        likely = np.exp(misfits.min() - misfits)
        middle = np.angle(np.sum(likely * np.exp(1j * np.radians(_TURNS_DEG))), deg=True)
        near_best = misfits <= misfits.min() + 2
        turn = _TURNS_DEG[near_best][np.abs(turn_deg(middle, _TURNS_DEG[near_best])).argmin()]
        if abs(turn) < _LEAST_TURN_DEG:
            continue
        azimuth = 5 * round((cell.azimuth_deg + turn) / 5) % 360
        doubt_deg = max(10, np.abs(turn_deg(turn, _TURNS_DEG[near_best])).max())
        finding = Finding(
            "wrong_azimuth",
            (cell,),
            f"{_where_strongest(survey, column) or _shortfall(survey, as_listed, column)}"
            f"{_places(survey)} fit {azimuth} degrees, give or take {doubt_deg:.0f}.",
            f"Survey the antenna of {named(cell)}. Turn it back to {cell.azimuth_deg:g} degrees, "
            f"or put {azimuth} in the table.",
            (Proposal(cell, "azimuth_deg", azimuth),),
        )
        yield _Explanation("turned", misfits.min(), finding)


def _weak(survey: Survey, as_listed: Floats, weakened: list[Floats]) -> Iterator[_Explanation]:
    for column, (cell, misfits) in enumerate(zip(survey.cells, weakened, strict=True)):
        if _LOSSES_DB[misfits.argmin()] >= _LEAST_LOSS_DB:
            action = (
                f"Check that {named(cell)} is on the air, then its feeder, power, tilt and azimuth."
            )
            evidence = _shortfall(survey, as_listed, column).rstrip()
            yield _Explanation(
                "weak", misfits.min(), Finding("weak_sector", (cell,), evidence, action)
            )


def _moved(inventory: Inventory, survey: Survey) -> Iterator[_Explanation]:
    cell = survey.cells[0]
    misfit, *best = _best_move(survey)
    if (move_m := float(np.hypot(*best))) < _LEAST_MOVE_M:
        return
    latitude = cell.latitude + np.degrees(best[1] / EARTH_RADIUS_M)
    across = np.cos(np.radians((latitude + cell.latitude) / 2))
    longitude = turn_deg(0, cell.longitude + np.degrees(best[0] / EARTH_RADIUS_M) / across)
    cells = inventory.standing_with(survey.indexes[0])
    peak = np.nanmax(survey.rsrp_dbm, axis=1).argmax()
    finding = Finding(
        "wrong_position",
        cells,
        f"The mast of {named(cell)} is strongest {length(survey.sight.distance_m[peak, 0])} from "
        f"where the table puts it, with {np.nanmax(survey.rsrp_dbm):.0f} dBm. "
        f"{_places(survey)} fit a mast {length(move_m)} away, at a bearing of "
        f"{np.degrees(np.arctan2(*best)) % 360:.0f} degrees.",
        f"Survey the site, and look near {latitude:.4f}, {longitude:.4f}. If it is where the table "
        "says, the table lacks another site with these PCIs.",
        moved(cells, round(float(longitude), 4), round(float(latitude), 4)),
    )
    yield _Explanation("moved", misfit, finding)


def _best_move(survey: Survey) -> tuple[float, float, float]:
    """The misfit, and the step east and north. It starts on rings around the strongest place."""
    cell, peak = survey.cells[0], np.nanmax(survey.rsrp_dbm, axis=1).argmax()
    centre = offset_m(cell.longitude, cell.latitude, survey.longitude[peak], survey.latitude[peak])
    rings = np.outer(np.geomspace(60, 8000, 18), np.exp(2j * np.pi * np.arange(24) / 24)).ravel()
    starts = np.argsort(_misfit_at(survey, centre[0] + rings.real, centre[1] + rings.imag))[:4]
    found = []
    for ring in rings[starts]:
        best = np.inf, centre[0] + ring.real, centre[1] + ring.imag
        for reach_m in (abs(ring) / 2, abs(ring) / 8):
            east, north = _around(*best[1:], reach_m * _GRID)
            misfits = _misfit_at(survey, east, north)
            best = misfits.min(), east[misfits.argmin()], north[misfits.argmin()]
        found.append(best)
    return min(found)


def _with_turns(survey: Survey, column: int) -> Floats:
    turns = _TURNS_DEG[:, None, None] * (np.arange(len(survey.cells)) == column)
    return survey.levels_db(Sight(survey.sight.bearing_deg - turns, survey.sight.distance_m))


def _with_losses(levels_db: Floats, column: int) -> Floats:
    losses_db = _LOSSES_DB[:, None, None] * (np.arange(levels_db.shape[-1]) == column)
    return levels_db[:, None] - losses_db


def _around(east_m: float, north_m: float, steps_m: Floats) -> tuple[Floats, Floats]:
    east, north = np.meshgrid(east_m + steps_m, north_m + steps_m)
    return east.ravel(), north.ravel()


def _misfit_at(survey: Survey, east_m: Floats, north_m: Floats) -> Floats:
    """With the mast moved by each of these steps."""
    bearing, distance_m = np.radians(survey.sight.bearing_deg), survey.sight.distance_m
    east = distance_m * np.sin(bearing) - east_m[:, None, None]
    north = distance_m * np.cos(bearing) - north_m[:, None, None]
    sight = Sight(np.degrees(np.arctan2(east, north)), np.hypot(east, north))
    return survey.misfit(survey.levels_db(sight))


def _where_strongest(survey: Survey, column: int) -> str:
    bearings = np.radians(survey.sight.bearing_deg[survey.strongest == column, column])
    if not bearings.size:
        return ""
    cell, mean = survey.cells[column], np.angle(np.exp(1j * bearings).sum(), deg=True) % 360
    return (
        f"{named(cell)} is listed at {cell.azimuth_deg:g} degrees, and is its mast's strongest "
        f"sector around {mean:.0f}. "
    )


def _shortfall(survey: Survey, as_listed: Floats, column: int) -> str:
    cell, errors = survey.cells[column], survey.sector_errors_db(as_listed)
    # Where it is the strongest, its shortfall shows as the excess of the others.
    short_db = np.where(survey.strongest == column, errors.max(axis=1), -errors[:, column])
    short_db = short_db[short_db >= short_db.max() / 2]
    unheard = (
        "is never heard, so it is at least" if np.isnan(survey.rsrp_dbm[:, column]).all() else "is"
    )
    return (
        f"{named(cell)} {unheard} {typical(short_db):.0f} dB weaker than its mast's other sectors "
        f"predict for an azimuth of {cell.azimuth_deg:g}, at {counted(short_db.size, 'place')}. "
    )


def _places(survey: Survey) -> str:
    return f"The levels at {counted(survey.strongest.size, 'place')}"
