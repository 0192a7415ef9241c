"""Splits a reply into clauses, in which each cause is marked as @name@ and each drop as #3#."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cellsleuth.causes.catalogue import CAUSES, UNDETERMINED
from cellsleuth.causes.cause import Cause
from cellsleuth.graphs.chat.claims import cues
from cellsleuth.graphs.chat.routing import ORDINALS

EVERY_DROP = 0


@dataclass(frozen=True)
class Clause:
    text: str
    sentence: str
    drops: tuple[int, ...]
    """Those that it names, or else those last named in its line."""

    @property
    def causes(self) -> list[str]:
        return list(dict.fromkeys(_CAUSE_MARK.findall(self.text)))

    @property
    def unmarked(self) -> str:
        return _DROP_MARK.sub(r"drop \1", self.text).replace("@", "").strip(" .")


def _spellings(cause: Cause) -> str:
    """A pattern for its code, and for its name or title in any inflection."""
    title = re.sub(r"^an? ", "", cause.title.lower()).replace("neighbour", "neighbor")
    stems = (
        [re.sub(r"(?<=\w{3})(ing|s)$", "", word) for word in re.findall(r"[a-z\d]+", words)]
        for words in (title, cause.name)
    )
    forms = (r"(?:ing|s|ly)?[ _-]?".join(words) + r"(?:ing|s)?" for words in stems)
    return "|".join([cause.code.lower(), *forms])


_CAUSE_MARK, _DROP_MARK = re.compile(r"@(\w+)@"), re.compile(r"#(\d+)#")
_SPELLINGS = {cause.name: _spellings(cause) for cause in CAUSES} | {UNDETERMINED: UNDETERMINED}
_CAUSE = re.compile("|".join(rf"\b(?P<{name}>{forms})\b" for name, forms in _SPELLINGS.items()))
_DROPS = re.compile(
    r"\bdrops? (?P<numbers>\d{1,6}(?:(?:,|,? and) \d{1,6}\b(?! ?(?:s|mbps)\b|:\d))*)"
    rf"|\b(?P<ordinal>{'|'.join(ORDINALS[1:])}) (?:drop|one)\b"
    r"|^\| ?(?P<table_row>\d{1,2}) ?(?=\|)"
    r"|\b(?:all (?:of )?(?:the )?(?:\w+ )?drops|every drop) (?=were|was|are|is)",
    re.MULTILINE,
)
# In "A, B and C are ruled out", the comma and the "and" end no clause.
_LIST = re.compile(
    r"(?<=@)\)?(?:,? n?or |(?:,? and |, | ?\()(?!(?:an? )?@\w+@ (?:is|was|holds|caused)))"
    r"(?:an? |the )?(?=@)"
)
_CLAUSE_END = re.compile(
    r"[;,] |(?<![@)#])(?<!cause): (?!(?:an? )?@)"
    r"| (?=(?:but|and|while|whereas|although|so|since|which|rather than|instead of|not @)\b)"
    r"|(?<!not)(?<! be) (?=because|due to|owing to)"
)
# In this order, so that the cues meet one spelling of each thing.
_REWRITES = (
    (r"(?m)^[ \t]*[*\N{BULLET}] ", "- "),
    (r"[*`@#]", ""),
    (r"\N{RIGHT SINGLE QUOTATION MARK}", "'"),
    (r"\bcan't", "cannot"),
    (r"n't\b", " not"),
    (r"\b(it|that|there|everything|nothing)'s\b", r"\1 is"),
    (r"\b(?:(?:no|without a|without) (?:doubt|question)|not only|not just)\b", ""),
    (r"\b(over|down|fall)-(?=[a-z])", r"\1"),
    (r"neighbour", "neighbor"),
    (r"cause:\s+(?:- )?", "cause: "),
)


def causes_named(text: str) -> list[str]:
    return _CAUSE_MARK.findall(_marked(text))


def split_clauses(reply: str) -> Iterator[Clause]:
    """Questions state nothing, and are left out."""
    for line in _lines(_marked(reply)):
        drops: tuple[int, ...] = ()
        for sentence in re.split(r"(?<=[.!?]) +", line):
            if sentence.endswith("?"):
                continue
            drops = _drops_in(sentence)[:1] or drops
            for text in _CLAUSE_END.split(sentence):
                drops = _drops_in(text) or (() if cues.OTHER_DROPS.search(text) else drops)
                yield Clause(text, sentence, drops)


def _lines(text: str) -> Iterator[str]:
    """An item of a list that is only a name takes its meaning from the list's heading."""
    heading = ""
    for line in filter(None, map(str.strip, text.splitlines())):
        if bullet := re.match(r"(?:-|\d+\.) ", line):
            item = line[bullet.end() :]
            yield item if cues.own_words(_CAUSE_MARK.sub("", item)) else f"{heading} {item}"
        else:
            heading = line if line.endswith(":") else ""
            yield line


def _marked(text: str) -> str:
    text = text.lower()
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    text = _CAUSE.sub(lambda found: f"@{found.lastgroup}@", _DROPS.sub(_drop_marks, text))
    return _LIST.sub(" ", text)


def _drop_marks(found: re.Match[str]) -> str:
    if found["ordinal"]:
        return f"#{ORDINALS.index(found['ordinal'])}#"
    if listed := found["numbers"] or found["table_row"]:
        return " ".join(f"#{number}#" for number in re.findall(r"\d+", listed))
    return f"#{EVERY_DROP}# "


def _drops_in(text: str) -> tuple[int, ...]:
    return tuple(map(int, _DROP_MARK.findall(text)))
