"""Holds a model's answer to the evidence. An objection never names the right answer."""

import re
from collections.abc import Sequence

from cellsleuth.agent import prompts
from cellsleuth.agent.boxes import last_box
from cellsleuth.causes.catalogue import CAUSES, UNDETERMINED
from cellsleuth.causes.cause import Cause
from cellsleuth.diagnosis.result import Checks

_FIGURE = re.compile(
    r"(?<![\w.])(?:\d\d?(?::\d\d){1,2}|-?(?:\d{1,15}(?:,\d{3})*(?:\.\d{1,15})?|\.\d{1,15}))"
)
_NOT_FIGURES = re.compile(r"^[ #*]{0,8}(?:step )?\d\d?[.):]\B|\b[45]G\b", re.I | re.M)


def boxed_cause(text: str, candidates: Sequence[Cause] = ()) -> str | None:
    """The name of the cause in the last box, "undetermined", or None if there is no such box.

    Of a profile's own causes, only the candidates are known.
    """
    answers = {word.casefold(): c.name for c in (*candidates, *CAUSES) for word in (c.code, c.name)}
    answers |= dict.fromkeys((prompts.NO_CAUSE, UNDETERMINED), UNDETERMINED)
    words = re.findall(r"\w+", (last_box(text) or "").replace("\\_", "_").casefold())
    named = {answers[word] for word in words if word in answers}
    return named.pop() if len(named) == 1 else None


def objection(text: str, candidates: Sequence[Cause], checks: Checks, shown: str) -> str | None:
    """`shown` is all that the model was told: the only source of figures."""
    found = [_against_verdict(boxed_cause(text, candidates), candidates, checks)]
    if invented := invented_figures(text, shown):
        found.append(prompts.INVENTED.format(figures=", ".join(invented)))
    return " ".join(filter(None, found)) or None


def _against_verdict(answer: str | None, candidates: Sequence[Cause], checks: Checks) -> str | None:
    cause = next((candidate for candidate in candidates if candidate.name == answer), None)
    if cause is None and answer != UNDETERMINED:
        return prompts.NO_BOX
    rivals = candidates[: candidates.index(cause)] if cause else candidates
    if cause and cause.name in checks and checks[cause.name].status != "holds":
        return prompts.NOT_CROSSED.format(tool=cause.tool)
    if not_run := [c.tool for c in (*rivals, cause) if c and c.name not in checks]:
        return prompts.NOT_RUN.format(tools=", ".join(not_run))
    if any(checks[rival.name].status == "holds" for rival in rivals):
        return prompts.OUTRANKED if cause else prompts.SOME_CROSSED
    return None


def invented_figures(text: str, shown: str) -> list[str]:
    """The first few figures in the text that are not among those shown."""
    known = _figures(shown)
    times = [time.zfill(len(time) // 3 * 3 + 2) for time in known if ":" in time]
    numbers = {float(figure.replace(",", "")) for figure in known if ":" not in figure}

    def is_known(figure: str) -> bool:
        if ":" in figure:
            return any(time.startswith((figure, f"0{figure}")) for time in times)
        # A figure may be rounded, to as many places as it shows.
        tolerance = 0.5001 * 10.0 ** -len(figure.partition(".")[2])
        return any(abs(float(figure.replace(",", "")) - value) <= tolerance for value in numbers)

    return [figure for figure in _figures(_NOT_FIGURES.sub("", text)) if not is_known(figure)][:5]


def _figures(text: str) -> list[str]:
    """Numbers with their signs, and whole times of day."""
    spaced = re.sub(r"(?i)\b(pci|cell|drop)-?(?=\d)", r"\1 ", text.replace("\N{MINUS SIGN}", "-"))
    return list(dict.fromkeys(_FIGURE.findall(spaced)))
