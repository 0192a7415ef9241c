"""The plan and the what-if in words, for every interface."""

from collections.abc import Sequence
from math import isnan

from cellsleuth.diagnosis.result import Action, Diagnosis
from cellsleuth.radio.plan.findings import LEAST_GAIN_S
from cellsleuth.radio.plan.wording import area_in_words, conclusion, effect_in_words


def twin_in_words(diagnosis: Diagnosis) -> str:
    """How well the twin reproduces the log. Nothing for a log that could have none."""
    if (fit := diagnosis.fit) is None:
        return ""
    if diagnosis.not_predicted:
        return f"Nothing is predicted for this log, as {diagnosis.not_predicted}."
    words = (
        f"The twin has the logged cell for {fit.serving_share:.0%} of the time, and typically "
        f"misses SINR by {fit.sinr_error_db:.1f} dB"
    )
    rate = "" if isnan(fit.throughput_error) else f" and throughput by {fit.throughput_error:.0%}"
    return f"{words}{rate}."


def plan_headline(diagnoses: Sequence[Diagnosis]) -> str:
    """Nothing if no time is lost."""
    plan, left_out = diagnoses[0].plan, [d for d in diagnoses if d.not_predicted]
    if not (plan.actions or any(d.drops and not d.is_question for d in diagnoses)):
        return ""
    if plan.seconds_after is None:
        return f"There is no plan, as {left_out[0].not_predicted}."
    if any(action.seconds_won for action in plan.actions):
        before_s, after_s = plan.seconds_before, plan.seconds_after
        words = f"The plan should cut the time under the target from {before_s:g} to {after_s:g} s."
    elif plan.actions:
        words = "The plan has only changes that the twin cannot test."
    else:
        words = f"The twin finds no change that wins {LEAST_GAIN_S:g} s or more."
    if left_out:
        words += f" It leaves out {len(left_out)} of {len(diagnoses)} logs, which have no twin."
    return words


def action_in_words(action: Action) -> str:
    if action.seconds_won is None:
        return f"{action.text} Its gain is not predicted."
    area = area_in_words(action.steps[0].cell.pci, action.area_change or 0)
    return f"{action.text} That should win {action.seconds_won:g} s. {area}".rstrip()


def what_if_in_words(diagnosis: Diagnosis) -> list[str]:
    """A line for the drive, and one for each drop that the changes move."""
    if (prediction := diagnosis.what_if) is None:
        return []
    changes = ", ".join(map(str, prediction.changes))
    if prediction.drive is None:
        return [f"The effect of {changes} is not predicted, as {prediction.objection}."]
    whole = f"Predicted for {changes}, over the whole drive: {effect_in_words(prediction.drive)}."
    return [
        " ".join([whole, *conclusion(prediction)]),
        *(
            f"In drop {number}: {effect_in_words(effect)}."
            for number, effect in enumerate(prediction.drops, start=1)
            if effect.before != effect.after
        ),
    ]
