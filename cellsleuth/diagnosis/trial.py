"""The last step of a diagnosis: a setting is the cause only if undoing it removes the drop."""

from dataclasses import replace

from cellsleuth.causes.catalogue import BY_NAME
from cellsleuth.causes.cause import Cause, Fix
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.measurement import Measurement, Result
from cellsleuth.diagnosis.profiles.profile import Profile
from cellsleuth.drive.drops import Drop
from cellsleuth.radio.plan.findings import MENDED_SHARE, Remedy, TwinFinding
from cellsleuth.radio.plan.peers import FAULTS
from cellsleuth.radio.plan.wording import fault_in_words, steps_in_words
from cellsleuth.radio.twin.fit import HOLE_DB

_CLEAR = 2
"""In near misses: the twin's answer is no matter of a narrow margin."""


def barred_faults(profile: Profile) -> frozenset[str]:
    """The twin has no say on a cause that the user ignores, or has stated the limit of."""
    stated = (name for name in FAULTS if is_stated(BY_NAME[name], profile.limits))
    return FAULTS & {*stated, *profile.ignored}


def is_stated(cause: Cause, limits: Limits) -> bool:
    return cause.learned_limit is not None and limits.is_stated(cause.learned_limit)


def shown_cause(finding: TwinFinding | None) -> Cause | None:
    """The cause that the twin has shown, of which the others that hold are symptoms."""
    if finding and finding.hole_share:
        return BY_NAME["weak_coverage"]
    return BY_NAME[finding.remedy.fault] if finding and finding.remedy else None


def tried(cause: Cause, result: Result, drop: Drop, finding: TwinFinding) -> Result:
    """A check's result, once the twin has had its say."""
    if cause is shown_cause(finding):
        return (
            _undone(result, drop, finding)
            if finding.remedy
            else _in_hole(result, finding.hole_share)
        )
    futile = cause.name in FAULTS - finding.would_mend
    if futile and isinstance(result, Measurement) and result.crossed:
        words = f"{result.finding}, but undoing that in the twin does not remove the drop"
        return replace(result, crossed=False, finding=words, shortfall=_CLEAR)
    return result


def shown_fix(finding: TwinFinding, where: str) -> Fix:
    if finding.remedy:
        return remedy_fix(finding.remedy)
    return Fix(f"Find what blocks the signal {where}, or add a cell there.")


def remedy_fix(remedy: Remedy) -> Fix:
    won = f"That should win {remedy.seconds_won:.1f} s in all."
    return Fix(f"{steps_in_words(remedy.steps)} {won}", remedy.steps[0].change)


def rests_on_twin(result: Result) -> bool:
    """Whether the check's own figure crossed no limit, and the twin alone found the cause."""
    return isinstance(result, Measurement) and result.quantity in ("seconds_won", "hole_share")


def _undone(result: Result, drop: Drop, finding: TwinFinding) -> Measurement:
    assert finding.remedy
    steps, won_s = finding.remedy.steps, round(finding.won_s, 1)
    words = (
        f"{fault_in_words(steps)}, and in the twin correcting that wins {won_s:g} s "
        f"of the drop's {round(drop.seconds, 1):g}"
    )
    named = steps[0].new if steps[0].setting == "add_neighbor" else steps[0].cell.pci
    if (
        isinstance(result, Measurement)
        and result.crossed
        and result.details.get("pci", drop.pci) == named
    ):
        return replace(result, finding=words, shortfall=-_CLEAR)
    limit_s = round(MENDED_SHARE * drop.seconds, 1)
    return Measurement("seconds_won", won_s, limit_s, True, words, -_CLEAR, {"pci": int(named)})


def _in_hole(result: Result, share: float) -> Measurement:
    words = f"every mast arrives over {HOLE_DB} dB weaker than its settings and distance explain"
    if isinstance(result, Measurement) and result.crossed:
        return replace(result, finding=f"{result.finding}, and {words}", shortfall=-_CLEAR)
    return Measurement("hole_share", round(share, 2), MENDED_SHARE, True, words, -_CLEAR)
