"""The layout files, which say how each vendor's export differs from the common names."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from cellsleuth.errors import InputError


@dataclass(frozen=True, eq=False)
class Layout:
    """One file under layouts/. Its patterns meet a header's words, as those of columns.toml do."""

    name: str
    names: Mapping[str, str]
    """Each pattern is replaced in turn, which leaves a name that columns.toml knows."""
    signatures: Sequence[Sequence[str]] = ((),)
    """A table has this layout if, for any one signature, each pattern matches a whole header."""
    units: Mapping[str, str] = field(default_factory=dict)
    """By field, for headers that state none."""
    lte_and_nr_only: Sequence[str] = ()
    """Headers that hold another measurement on 2G and 3G."""
    own_format: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    """The `suffixes` of the tool's own recordings, which are not read, and the `remedy`."""

    def common_name(self, words: str) -> str:
        for pattern, replacement in self.names.items():
            words = re.sub(pattern, replacement, words)
        return words


_LAYOUTS = [
    Layout(**tomllib.loads(file.read_text(encoding="utf-8")))
    for file in sorted(files(__package__).joinpath("layouts").iterdir(), key=str)
]


def layouts_of(headers: Sequence[str]) -> tuple[Layout, ...]:
    """The layouts whose signature is among these headers' words."""
    lines = "\n".join(headers)

    def signed(signature: Sequence[str]) -> bool:
        return all(lines and re.search(f"^(?:{name})$", lines, re.M) for name in signature)

    return tuple(layout for layout in _LAYOUTS if any(map(signed, layout.signatures)))


def refuse_own_format(path: Path) -> None:
    for layout in _LAYOUTS:
        if (suffix := path.suffix.lower()) in layout.own_format.get("suffixes", ()):
            raise InputError(
                f"{path} is a recording in {layout.name}'s own {suffix} format, which is not "
                f"read. {layout.own_format['remedy']}."
            )
