"""An operator's intent, in a few plain clauses, applied to a profile."""

import re
from collections import Counter
from dataclasses import replace

from cellsleuth.causes.catalogue import LIMITS
from cellsleuth.causes.limits import Phrasing
from cellsleuth.diagnosis.options import causes_in, plain
from cellsleuth.diagnosis.profiles.learner import likeliest_order
from cellsleuth.diagnosis.profiles.profile import INTENT_CASES, Profile, check_limit
from cellsleuth.errors import InputError
from cellsleuth.kpis.targets import EXAMPLES, read_bin_m, read_target
from cellsleuth.readers.headers.columns import UNITS, spell_out_bytes
from cellsleuth.readers.tables.values import QUANTITY, stated_number

MAX_LENGTH = 2000

_PLACEHOLDERS = {
    "target_mbps": Phrasing(
        UNITS["throughput_mbps"], "target|threshold|expect|need|throughput|at least"
    ),
    **{name: limit.phrasing for name, limit in LIMITS.items() if limit.phrasing},
}
# Such words turn a clause round, or confine it in a way that a profile cannot.
_QUALIFIED = re.compile(
    r"\b(not(?! exceed)|never|except|unless|only|if|when|ignore|uplink|upload|ul"
    r"|by|per|each|every|extra|more(?! than))\b|n't|(at most|up to|max\w*) \S+ (p?rbs?|resource)"
)
_IGNORE = re.compile(r"(?:ignore|skip|never blame|do not blame|don't blame) (.+)")
_BEFORE = re.compile(r"(?:check |rank |put |prefer )?(.+?) (?:before|over|above) (\D.*)")
_FIRST = re.compile(r"(?:check |rank |put )?(.+) first")


def with_intent(profile: Profile, intent: str | None) -> Profile:
    """Each clause that is understood adds a note that says how. Any other is refused."""
    if not intent:
        return profile
    if len(intent) > MAX_LENGTH:
        raise InputError(f"The intent is longer than the limit of {MAX_LENGTH} characters.")
    text = re.sub(r"[\u2212\u2013]|\bminus ", "-", intent)
    text = spell_out_bytes(text)
    filled: set[str] = set()
    for sentence in re.split(r"[;\n]|[,.](?!\d)|(?<!\d),", text):
        parts = [plain(part) for part in re.split(r"(?:^|\s)and\s", sentence, flags=re.I)]
        for position, clause in enumerate(filter(None, parts)):
            # As in "ignore speed and distance".
            listed = position > 0 and _IGNORE.fullmatch(parts[0]) and _cause(clause, profile)
            profile, meaning = _applied(profile, f"ignore {clause}" if listed else clause, filled)
            profile = replace(profile, notes=(*profile.notes, f'Intent "{clause}": {meaning}.'))
    if not profile.chain:
        raise InputError("The intent ignores every cause.")
    return profile


def _applied(profile: Profile, clause: str, filled: set[str]) -> tuple[Profile, str]:
    """`filled` collects the placeholders that the clauses so far have set."""
    if target := read_target(clause):
        kpis = replace(profile.kpis, targets=(*profile.kpis.targets, target))
        return replace(profile, kpis=kpis), f"a KPI target. {target}"
    if (bin_m := read_bin_m(clause)) is not None:
        return _filled(profile, "kpi_bin_m", bin_m), f"KPIs are weighed in bins of {bin_m:g} m"
    if (match := _IGNORE.fullmatch(clause)) and (cause := _cause(match[1], profile)):
        ignored = tuple(dict.fromkeys((*profile.ignored, cause)))
        return replace(profile, ignored=ignored), f"{cause} is left out of the chain"
    if (match := _FIRST.fullmatch(clause)) and (cause := _cause(match[1], profile)):
        return _ranked(
            profile, cause, [name for name in profile.by_name if name != cause]
        ), f"{cause} is checked first"
    if match := _BEFORE.fullmatch(clause):
        cause, other = _cause(match[1], profile), _cause(match[2], profile)
        if cause and other and cause != other:
            return _ranked(profile, cause, [other]), f"{cause} is checked before {other}"
    numbers = re.findall(QUANTITY, re.sub(r"mod ?30|\b[45]g\b", "", clause))
    if len(numbers) == 1 and not _QUALIFIED.search(clause):
        for name, phrasing in _PLACEHOLDERS.items():
            units = phrasing.units
            match = re.search(
                rf"(-?){QUANTITY} ?({'|'.join(map(re.escape, units))})(?![\w/])", clause
            )
            if match and re.search(phrasing.intent, clause):
                value = stated_number(match[2]) * units[match[3]] * (-1 if match[1] else 1)
                if name in filled:
                    raise InputError(f"The intent sets {name} twice. It is one for all cells.")
                filled.add(name)
                return _filled(profile, name, round(value, 6)), f"{name} is {value:g} everywhere"
    raise InputError(
        f'The intent "{clause}" was not understood. Clauses look like "target 300 Mbps", '
        '"cells may reach 5 km", "ignore speed" or "check weak coverage before overlap". '
        f"KPI targets look like {EXAMPLES}."
    )


def _cause(words: str, profile: Profile) -> str | None:
    """The one cause that a few words name."""
    words = words.removeprefix("the ")
    for cause in profile.by_name.values():
        titles = (
            cause.name.replace("_", " "),
            cause.title.casefold(),
            cause.title.casefold().removeprefix("a "),
        )
        if words in (cause.code.casefold(), cause.name, cause.short_name or None, *titles):
            return cause.name
    # More words than a name has would carry a meaning that is lost.
    named = causes_in(words) if len(re.sub(r"mod ?30", "mod", words).split()) <= 2 else ()
    return named[0] if len(named) == 1 else None


def _filled(profile: Profile, name: str, value: float) -> Profile:
    try:
        check_limit(name, value)
    except ValueError as error:
        raise InputError(f"In the intent, {error}.") from None
    if name == "kpi_bin_m":
        return replace(profile, kpis=replace(profile.kpis, bin_m=value))
    if name == "target_mbps":
        return replace(profile, target_mbps=value)
    return replace(profile, limits=profile.limits.stating({name: value}))


def _ranked(profile: Profile, cause: str, others: list[str]) -> Profile:
    """Moves no more than the wishes demand. They also enter the counts that learning adds to."""
    added = [(cause, other) for other in others]
    wishes = (*profile.wishes, *added)
    names = [entry.name for entry in profile.order]
    order = likeliest_order(names, dict.fromkeys(wishes, INTENT_CASES))
    if any(order.index(first) > order.index(second) for first, second in wishes):
        raise InputError(f"The intent contradicts itself on where to check {cause}.")
    counts = Counter(profile.precedence)
    counts.update({pair: INTENT_CASES + counts[pair[::-1]] for pair in added})
    ranked = tuple(profile.by_name[name] for name in order)
    return replace(profile, order=ranked, precedence=counts, wishes=wishes)
