"""Maps a table's header to fields and units, by the data in columns.toml."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from importlib.resources import files
from unicodedata import normalize

from cellsleuth.errors import InputError

DATA = tomllib.loads(files(__package__).joinpath("columns.toml").read_text(encoding="utf-8"))
UNITS: dict[str, dict[str, float]] = DATA["units"]
RATE_FIELDS = "throughput_mbps", "nr_mbps", "eutra_mbps", "carrier_mbps", "lte_carrier_mbps"


def _names() -> dict[str, list[str]]:
    names = {
        leg + field: [f"{prefix}(?:{pattern})" for pattern in patterns]
        for leg, prefix in (("", "{nr}"), ("lte_", "{lte}"))
        for field, patterns in DATA["carrier_names"].items()
    }
    return names | {field: names.get(field, []) + more for field, more in DATA["names"].items()}


FIELDS = tuple(_names())
_PATTERNS = [
    (field, priority, re.compile(pattern.format(**DATA["prefixes"])))
    for field, patterns in _names().items()
    for priority, pattern in enumerate(patterns)
]
_ANY_NAME = re.compile("|".join(pattern.pattern for *_, pattern in _PATTERNS))
_UNIT = "|".join(re.escape(unit) for units in UNITS.values() for unit in units if unit)
_STATED_UNIT = re.compile(rf"[(\[] ?({_UNIT}) ?[)\]]|[ _]({_UNIT})$")
_BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]")
_LONGEST_HEADER = 200
_NAMED_BY_USER = -1
_LOOSE = 100


@dataclass(frozen=True)
class Column:
    header: str
    field: str
    rank: int
    """Which neighbour or secondary cell the column describes, or 0."""
    unit: str
    priority: int
    """Of several columns for a field, the lowest is used."""
    index: int = 0

    @cached_property
    def quantity(self) -> str:
        """The field whose units and range apply."""
        return "throughput_mbps" if self.field in RATE_FIELDS else self.field.removeprefix("lte_")

    @cached_property
    def generation(self) -> int:
        """5 or 4 if the header names NR or LTE, or else 0."""
        words = _split(self.header)[0]
        if self.field.startswith(("lte_", "eutra_")) or re.search(r"\b(lte|earfcn)\b", words):
            return 4
        return 5 if re.search(r"\b(5g|nr|nrarfcn|ssb?|g ?node ?b|gnb)\b", words) else 0

    @cached_property
    def described(self) -> str:
        stated = self.unit in self.header.casefold()
        return self.header if stated else f"{self.header} [{self.unit}]"


def map_header(header: Sequence[str], named: Mapping[str, str] | None = None) -> tuple[Column, ...]:
    """`named` gives fields their header, with a unit in brackets if that states none."""
    return _map_header(tuple(header), tuple((named or {}).items()))


def recognise(header: str) -> Column | None:
    return _recognise(header) if 0 < len(header) <= _LONGEST_HEADER else None


def spell_out_bytes(text: str) -> str:
    """MB/s differs from Mb/s only in case, so call this before that is folded."""
    return re.sub(r"(?<=[kKMG])B(/s|ps)\b", "byte/s", text)


def field_named(key: str) -> tuple[str, int]:
    """The field and neighbour rank that a user's word stands for, such as rsrp or n2_pci."""
    if key in FIELDS:
        return key, int(key.startswith("neighbor_"))
    if column := recognise(key):
        return column.field, column.rank
    raise InputError(f'"{key}" is not a field. The fields are {", ".join(FIELDS)}.')


@lru_cache(maxsize=64)
def _map_header(header: tuple[str, ...], named: tuple[tuple[str, str], ...]) -> tuple[Column, ...]:
    names = {_split(name)[0] for name in header if len(name) <= _LONGEST_HEADER}
    layouts = (layout for layout in DATA["layouts"] if names.issuperset(layout["signature"]))
    units: dict[str, str] = next((layout["units"] for layout in layouts), {})
    columns = {
        index: replace(column, index=index, unit=column.unit or units.get(column.field, ""))
        for index, name in enumerate(header)
        if (column := recognise(name))
    }
    for key, given in named:
        name, unit = _split(given)
        exact = [i for i, text in enumerate(header) if text.casefold() == given.casefold()]
        for index in exact or [i for i, text in enumerate(header) if _split(text)[0] == name]:
            field, rank = field_named(key)
            stated = unit or _split(header[index])[1] or units.get(field, "")
            columns[index] = Column(header[index], field, rank, stated, _NAMED_BY_USER, index)
    return tuple(columns.values())


@lru_cache(maxsize=4096)
def _recognise(header: str) -> Column | None:
    name, unit = _split(header)
    if not (_ANY_NAME.fullmatch(name) or _BRACKETS.search(header)):
        return None
    remarks = " ".join(_BRACKETS.findall(_STATED_UNIT.sub("", header.casefold()))).strip("()[] ")
    # A remark in brackets may be ignored, unless it turns the direction round.
    loose = "" if re.search(r"\b(ul|up)", remarks) else _split(_BRACKETS.sub(" ", header))[0]
    for words, penalty in ((name, 0), (loose, _LOOSE)):
        for field, priority, pattern in _PATTERNS:
            if match := pattern.fullmatch(words):
                rank = int(match[match.lastindex]) if match.lastindex else 0
                # Where a field has several units, a remark may be one that is not known.
                stated = unit or (remarks if penalty and field in UNITS else "")
                return Column(header, field, rank, stated, priority + penalty)
    return None


def _split(header: str) -> tuple[str, str]:
    """A header's words, and its unit."""
    lowered = spell_out_bytes(normalize("NFKC", header)).casefold().strip()
    lowered = re.sub(r"(?<=0\.[15]) ", "", lowered)
    units = _STATED_UNIT.findall(lowered)
    words = re.findall(r"[^\W_]+", _STATED_UNIT.sub(" ", lowered))
    return " ".join(words), "".join(units[-1]) if units else ""
