"""What the twin finds by undoing settings: the remedies for some routes, and each drop's fault."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import average
from cellsleuth.drive.scenario import Scenario, remembered
from cellsleuth.radio.changes import as_driven
from cellsleuth.radio.plan.peers import Fault, PlanStep
from cellsleuth.radio.prediction import predicted
from cellsleuth.radio.twin.usable import twin_of

if TYPE_CHECKING:
    from cellsleuth.radio.plan.search import Route

LEAST_GAIN_S = 2.5
"""A second or two is within the twin's error, and is not worth a visit."""
MENDED_SHARE = 0.5
"""A change mends a drop if it wins this share of its time."""


@dataclass(frozen=True)
class Remedy:
    """The steps that undo one fault."""

    fault: Fault
    steps: tuple[PlanStep, ...]
    seconds_won: float
    """On all the routes, once the remedies before it are made."""
    area_change: float | None
    """In the share of the area around the mast that has the target. None for a parameter."""
    mended: Mapping[Drop, float]
    """The seconds that it wins in each drop that it mends."""


@dataclass(frozen=True)
class TwinFinding:
    """About one drop that the twin can judge."""

    remedy: Remedy | None = None
    """That of the fault which caused the drop, if a setting did."""
    won_s: float = 0
    would_mend: frozenset[Fault] = frozenset()
    """The faults whose undoing removes the drop, even if that is not worth a change."""
    hole_share: float = 0
    """Of a drop that lies mostly in a hole, the share that does."""


@remembered
def route_of(scenario: Scenario, barred: frozenset[str]) -> Route | None:
    """None without a twin. No `barred` fault is suspected."""
    if (twin := twin_of(scenario)) is None:
        return None
    from cellsleuth.radio.plan.search import Route

    return Route(scenario, twin, barred)


def remedy_for(drop: Drop, remedies: Sequence[Remedy]) -> Remedy | None:
    mending = (remedy for remedy in remedies if drop in remedy.mended)
    return max(mending, key=lambda remedy: remedy.mended[drop], default=None)


@remembered
def findings(scenario: Scenario, barred: frozenset[str]) -> dict[int, TwinFinding]:
    """For each drop that the twin can judge, by the drop's first row."""
    driven = as_driven(scenario)
    if (route := route_of(driven, barred)) is None:
        return {}
    twin, found = route.twin, {}
    for drop in twin.drops:
        if (hole_share := average(twin.holes[drop.rows])) >= MENDED_SHARE:
            found[int(drop.rows[0])] = TwinFinding(hole_share=hole_share)
        elif (remedy := remedy_for(drop, route.remedies)) or twin.can_rule_out(drop):
            won_s = remedy.mended[drop] if remedy else 0
            found[int(drop.rows[0])] = TwinFinding(remedy, won_s, frozenset(route.would_mend[drop]))
    if prediction := predicted(scenario):
        # A setting is no longer to blame once the what-if has changed it, and removed the drop.
        changed = {(change.pci, change.setting) for change in prediction.changes}
        for drop, effect in zip(twin.drops, prediction.drops, strict=False):
            row = int(drop.rows[0])
            remedy = found[row].remedy if row in found else None
            touched = remedy and any((s.cell.pci, s.setting) in changed for s in remedy.steps)
            if touched and effect.after.seconds_lost <= (1 - MENDED_SHARE) * drop.seconds:
                found[row] = TwinFinding()
    return found
