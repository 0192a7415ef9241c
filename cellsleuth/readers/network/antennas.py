"""One vendor's antenna codes: a tilt value that means "default", and numbered beam scenarios."""

import re
from dataclasses import dataclass
from math import inf, nan

from cellsleuth.readers.tables.values import MISSING

DEFAULT_TILT_CODE = 255

_DEGREES = r"(\d{1,3}(?:\.\d{1,3})?) ?(?:deg|°)"
_DEFAULT_TILT = re.compile(rf"\b{DEFAULT_TILT_CODE}\b\D{{0,80}}{_DEGREES}", re.I)
_BEAMWIDTH = re.compile(rf"beam ?width\D{{0,40}}{_DEGREES}", re.I)
_SCENARIO = re.compile(r"scenario[_ ]?(\d{1,3})", re.I)


@dataclass(frozen=True)
class AntennaCodes:
    default_tilt_deg: float = 6
    beamwidths: tuple[tuple[float, float, float], ...] = ((0, 5, 6), (6, 11, 12), (12, inf, 25))
    """First scenario, last scenario and vertical beamwidth. The default scenario is number 0."""

    def beamwidth_deg(self, scenario: str) -> float:
        if scenario.casefold() in MISSING:
            return nan
        if scenario.casefold() == "default":
            index = 0
        elif match := _SCENARIO.fullmatch(scenario):
            index = int(match[1])
        else:
            raise ValueError("is neither DEFAULT nor SCENARIO_<number>")
        return next(width for first, last, width in self.beamwidths if first <= index <= last)


def stated_codes(prose: list[str]) -> AntennaCodes:
    """The usual codes, overridden by any that a question's text defines."""
    usual = AntennaCodes()
    tilt = usual.default_tilt_deg
    stated: list[tuple[float, float, float]] = []
    for line in filter(_states_degrees, prose):
        if match := _DEFAULT_TILT.search(line):
            tilt = float(match[1])
        if width := _BEAMWIDTH.search(line):
            ends = [float(index) for index in _SCENARIO.findall(line)]
            ends += [0] * ("default" in line.casefold()) + [inf] * ("or above" in line.casefold())
            if ends and len(stated) < 100:
                stated.append((min(ends), max(ends), float(width[1])))
    return AntennaCodes(tilt, (*stated, *usual.beamwidths))


def _states_degrees(line: str) -> bool:
    return "deg" in line.casefold() or "°" in line
