"""Steps and predictions in an engineer's words."""

from collections.abc import Sequence
from itertools import groupby, starmap
from math import isnan

from cellsleuth.radio.plan.peers import PlanStep
from cellsleuth.radio.prediction import Effect, Prediction

_NOTICEABLE_AREA = 0.03
_SETTINGS = {
    "downtilt_deg": ("total downtilt", "degrees"),
    "azimuth_deg": ("azimuth", "degrees"),
    "power_dbm": ("power", "dBm"),
    "a3_offset_db": ("A3 offset", "dB"),
    "a3_hysteresis_db": ("A3 hysteresis", "dB"),
    "time_to_trigger_ms": ("time to trigger", "ms"),
}


def fault_in_words(steps: Sequence[PlanStep]) -> str:
    """A clause on what is odd about each cell."""

    def odd(step: PlanStep) -> str:
        if step.setting == "add_neighbor":
            return f"no neighbour relation to PCI {step.new:g}"
        name, unit = _SETTINGS[step.setting]
        usual = "" if step.usual is None else f" ({step.usual:g} would be usual)"
        return f"{name} {step.old:g} {unit}{usual}"

    by_cell = groupby(steps, lambda step: step.cell.pci)
    return "; ".join(f"PCI {pci} has {_listed([*map(odd, own)])}" for pci, own in by_cell)


def steps_in_words(steps: Sequence[PlanStep]) -> str:
    """A sentence for each cell."""

    def done(step: PlanStep) -> str:
        if step.setting == "add_neighbor":
            return f"add PCI {step.new:g} to the neighbour list"
        name, unit = _SETTINGS[step.setting]
        return f"set the {name} from {step.old:g} to {step.new:g} {unit}"

    by_cell = groupby(steps, lambda step: step.cell.pci)
    return " ".join(f"On PCI {pci}, {_listed([*map(done, own)])}." for pci, own in by_cell)


def effect_in_words(effect: Effect) -> str:
    before, after = effect.before, effect.after

    def moved(name: str, field: str, unit: str = "") -> str:
        values = (getattr(figures, field) for figures in (before, after))
        old, new = ("none" if v is None or isnan(v) else f"{v:g}" for v in values)
        return f"{name} {old} to {new}{unit}" if old != new else f"{name} stays {old}{unit}"

    return ", ".join(
        [
            moved("time lost", "seconds_lost", " s"),
            moved("RSRP", "rsrp_dbm", " dBm"),
            moved("SINR", "sinr_db", " dB"),
            moved("throughput", "throughput_mbps", " Mbps"),
            moved("serving PCI", "pci"),
        ]
    )


def area_in_words(pci: int, change: float) -> str:
    """Nothing for a change within the error of so plain a model."""
    if abs(change) < _NOTICEABLE_AREA:
        return ""
    share = f"{abs(change):.0%} {'more' if change > 0 else 'less'}"
    return f"Off the road, {share} of the area around PCI {pci} should reach the target."


def conclusion(prediction: Prediction) -> list[str]:
    """What a what-if comes to, over the whole drive and around the changed antennas."""
    won_s = round(prediction.seconds_before - (prediction.seconds_after or 0), 1)
    outcome = f"{'win' if won_s > 0 else 'lose'} {abs(won_s):g} s"
    outcome = outcome if abs(won_s) >= 1 else "make little difference"
    return [
        f"In all, that should {outcome} on this drive.",
        *filter(None, starmap(area_in_words, prediction.area_changes)),
    ]


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
