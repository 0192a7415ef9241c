"""Maps a table's header to fields and units, by the data in columns.toml."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from importlib.resources import files
from unicodedata import normalize

from cellsleuth.errors import InputError
from cellsleuth.readers.headers.vendors import Layout, layouts_of

DATA = tomllib.loads(files(__package__).joinpath("columns.toml").read_text(encoding="utf-8"))
UNITS: dict[str, dict[str, float]] = DATA["units"]
RATE_FIELDS = "throughput_mbps", "nr_mbps", "eutra_mbps", "carrier_mbps", "lte_carrier_mbps"
FIELDS = (*DATA["names"], *(leg + name for leg in ("", "lte_") for name in DATA["carrier_names"]))

_PATTERNS = [
    (field, priority, re.compile(pattern.format(**DATA["prefixes"])))
    for field, patterns in (DATA["names"] | DATA["carrier_names"]).items()
    for priority, pattern in enumerate(patterns)
]
_LEGS = {leg: re.compile(DATA["prefixes"][name]) for leg, name in (("lte_", "lte"), ("", "nr"))}
_UNIT = "|".join(re.escape(unit) for units in UNITS.values() for unit in units if unit)
_STATED_UNIT = re.compile(rf"[(\[] ?({_UNIT}) ?[)\]]|[ _]({_UNIT})$")
_BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]")
_DOWNLINK = re.compile(rf"\b({DATA['prefixes']['down']}|pdsch|ri\b|indicat)")
_LONGEST_HEADER = 200
_NAMED_BY_USER = -1
_LOOSE = 100
_UNSIGNED = layouts_of(())


@dataclass(frozen=True)
class Column:
    header: str
    field: str
    rank: int
    """Which neighbour or secondary cell the column describes, or 0."""
    unit: str
    priority: int
    """Of several columns for a field, the lowest is used."""
    words: str = ""
    """The header as columns.toml names it."""
    index: int = 0
    layout_unit: bool = False
    """Whether the unit is the vendor's usual one, as the header states none."""
    lte_and_nr_only: bool = False
    is_uplink: bool = False

    @cached_property
    def key(self) -> str:
        return f"{self.field} {self.rank}" if self.rank else self.field

    @cached_property
    def is_neighbor(self) -> bool:
        return self.quantity.startswith("neighbor_")

    @cached_property
    def named_by_user(self) -> bool:
        return self.priority == _NAMED_BY_USER

    @cached_property
    def quantity(self) -> str:
        """The field whose units and range apply."""
        return "throughput_mbps" if self.field in RATE_FIELDS else self.field.removeprefix("lte_")

    @property
    def is_downlink(self) -> bool:
        """Whether the header says so. A plain "MCS" is of whichever direction was tested."""
        if self.is_uplink or self.named_by_user:
            return False
        said = self.quantity in DATA["directed"] and _DOWNLINK.search(self.words)
        return bool(said) or self.quantity in DATA["downlink_only"]

    @cached_property
    def generation(self) -> int:
        """5 or 4 if the header names NR or LTE, or else 0."""
        words = self.words
        if self.field.startswith(("lte_", "eutra_")) or re.search(r"\b(lte|earfcn)\b", words):
            return 4
        return 5 if re.search(r"\b(5g\b|nr|ss)", words) else 0

    @cached_property
    def described(self) -> str:
        stated = self.unit in self.header.casefold()
        return self.header if stated else f"{self.header} [{self.unit}]"


def map_header(header: Sequence[str], named: Mapping[str, str] | None = None) -> tuple[Column, ...]:
    """`named` gives fields their header, with a unit in brackets if that states none."""
    return _map_header(tuple(header), tuple((named or {}).items()))


def recognise(header: str) -> Column | None:
    return _recognise(header, _UNSIGNED) if 0 < len(header) <= _LONGEST_HEADER else None


def spell_out_bytes(text: str) -> str:
    """MB/s differs from Mb/s only in case, so call this before that is folded."""
    return re.sub(r"(?<=[kKMG])B(/s|ps)\b", "byte/s", text)


def field_named(key: str) -> tuple[str, int]:
    """The field and neighbour rank that a user's word stands for, such as rsrp or n2_pci."""
    if key in FIELDS:
        return key, int("neighbor_" in key)
    if (column := recognise(key)) and not (
        column.is_uplink and names_uplink(column.header.casefold())
    ):
        return column.field, column.rank
    raise InputError(f'"{key}" is not a field. The fields are {", ".join(FIELDS)}.')


@lru_cache(maxsize=64)
def _map_header(header: tuple[str, ...], named: tuple[tuple[str, str], ...]) -> tuple[Column, ...]:
    names = {
        i: split_header(text) for i, text in enumerate(header) if 0 < len(text) <= _LONGEST_HEADER
    }
    layouts = layouts_of([words for words, _ in names.values()])
    columns = {
        index: replace(column, index=index)
        for index in names
        if (column := _recognise(header[index], layouts))
    }
    columns = _with_legs_apart(columns)
    for key, given in named:
        name, unit = split_header(given)
        exact = [i for i in names if header[i].casefold() == given.casefold()]
        for index in exact or [i for i, (words, _) in names.items() if words == name]:
            (field, rank), stated = field_named(key), unit or names[index][1]
            columns[index] = Column(header[index], field, rank, stated, _NAMED_BY_USER, name, index)
    return tuple(_with_layouts(column, layouts) for column in columns.values())


def _with_legs_apart(columns: dict[int, Column]) -> dict[int, Column]:
    """Beside an "NR RSRP" or an "SS-RSRP", a plain "RSRP" and its like are of LTE."""
    for field in ("rsrp_dbm", "pci"):
        named = {c.generation for c in columns.values() if c.key == field}
        if 5 in named and len(named) > 1 and all(c.key != f"lte_{field}" for c in columns.values()):
            return {
                index: replace(column, field=f"lte_{column.field}")
                if column.field in DATA["carrier_names"] and column.generation != 5
                else column
                for index, column in columns.items()
            }
    return columns


def _with_layouts(column: Column, layouts: Sequence[Layout]) -> Column:
    for layout in layouts:
        if not column.unit and (unit := layout.units.get(column.quantity)):
            column = replace(column, unit=unit, layout_unit=True)
        if column.header.casefold() in layout.lte_and_nr_only:
            column = replace(column, lte_and_nr_only=True)
    return column


def names_uplink(words: str) -> bool:
    return any(re.search(pattern, words) for pattern in DATA["uplink_words"])


@lru_cache(maxsize=4096)
def _recognise(header: str, layouts: tuple[Layout, ...]) -> Column | None:
    if column := _read(header, layouts):
        return replace(column, is_uplink=column.quantity in DATA["uplink_only"])
    twin = spell_out_bytes(header).casefold().replace("_", " ")
    if not names_uplink(twin) or _DOWNLINK.search(twin):
        return None
    for pattern, replacement in DATA["uplink_words"].items():
        twin = re.sub(pattern, replacement, twin)
    if (column := _read(twin, layouts)) and column.quantity in DATA["directed"]:
        return replace(column, header=header, is_uplink=True)
    return None


def _read(header: str, layouts: tuple[Layout, ...]) -> Column | None:
    name, unit = split_header(header)
    readings = [(name, unit, 0)]
    if brackets := _BRACKETS.findall(_STATED_UNIT.sub("", header.casefold())):
        remarks, bare = (
            " ".join(brackets).strip("()[] "),
            split_header(_BRACKETS.sub(" ", header))[0],
        )
        # As in "RSRP (LTE)".
        readings.append((f"{split_header(remarks)[0]} {bare}", unit, 0))
        if not re.search(DATA["other_remarks"], remarks):
            readings.append((bare, unit, _LOOSE))
    for words, stated, penalty in readings:
        for layout in layouts:
            words = layout.common_name(words)
        if found := _meaning(words):
            field, rank, priority = found
            # Where a field has several units, a remark may be one that is not known.
            unit = stated or (remarks if penalty and field in UNITS else "")
            return Column(header, field, rank, unit, priority + penalty, words)
    return None


def _meaning(words: str) -> tuple[str, int, int] | None:
    """The field, the rank and the priority."""
    legs = [(leg, match) for leg, prefix in _LEGS.items() if (match := prefix.match(words))]
    for field, priority, pattern in _PATTERNS:
        if field in DATA["names"]:
            if match := pattern.fullmatch(words):
                return field, _number(match), priority
            continue
        for leg, prefix in legs:
            match = pattern.fullmatch(words, prefix.end())
            # The neighbours of a secondary cell are not read.
            if match and not (_number(match) and _number(prefix)):
                # A column of the primary cell comes before one of its whole leg.
                whole_leg = "pcell" not in prefix[0]
                return leg + field, _number(match) or _number(prefix), 2 * priority + whole_leg
    return None


def _number(match: re.Match[str]) -> int:
    return int(match[match.lastindex]) if match.lastindex else 0


@lru_cache(maxsize=4096)
def split_header(header: str) -> tuple[str, str]:
    """A header's words, and its unit."""
    lowered = spell_out_bytes(normalize("NFKC", header)).casefold().strip()
    lowered = re.sub(r"(?<=0\.[15]) ", "", lowered)
    units = _STATED_UNIT.findall(lowered)
    words = re.findall(r"[^\W_]+", _STATED_UNIT.sub(" ", lowered))
    return " ".join(words), "".join(units[-1]) if units else ""
