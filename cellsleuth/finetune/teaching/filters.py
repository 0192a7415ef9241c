"""What a trace must pass: a second model's vote, the leak checks, de-duplication and balance."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from langchain_core.language_models import BaseChatModel

from cellsleuth.agent.boxes import boxes, last_box
from cellsleuth.drive.scenario import Scenario
from cellsleuth.finetune.cases.sources import Rejected, TrainingCase
from cellsleuth.finetune.teaching.attempts import Style, attempt
from cellsleuth.finetune.traces import Trace

_TOLD = re.compile(
    r"ground.truth|(given|provided|expected|labell?ed|known) (answer|label)"
    r"|(answer|label) (is|was) (given|provided)|(I was|we were|I am|we are) told"
    r"|you (said|told me|pointed out)|(my|the) (previous|earlier|first|last) (answer|attempt)",
    re.IGNORECASE,
)


def vote(case: TrainingCase, style: Style, voters: Sequence[BaseChatModel]) -> str:
    """More than half of the second model's first answers must be right."""
    right = sum(attempt(case, style, voter).first_cause == case.cause for voter in voters)
    if 2 * right <= len(voters):
        raise Rejected("the vote went against it")
    return f"{right}/{len(voters)}"


def check_text(trace: Trace) -> None:
    """A call's arguments can hold half of a surrogate pair, which no file or tokenizer takes."""
    try:
        trace.model_dump_json()
    except ValueError:
        raise Rejected("it is not valid text") from None


def check_answer_leak(trace: Trace) -> None:
    """A student must not learn to copy the answer, or to lean on feedback that it will not get."""
    final = trace.messages[-1]["content"]
    prompts = [turn["content"] for turn in trace.messages if turn["role"] in ("user", "tool")]
    # A question may show every option in a box, which gives nothing away.
    if _TOLD.search(final) or set(boxes("\n".join(prompts))) - {""} == {last_box(final)}:
        raise Rejected("it leaks the answer")


def fingerprints(scenario: Scenario) -> set[bytes]:
    """Two questions are one case if they share their throughputs, or their time and place."""
    log = scenario.log
    start = f"{log.time_s[0]:.0f} {log.latitude[0]:.4f} {log.longitude[0]:.4f}"
    rates = hashlib.sha256(log.throughput_mbps.round(1).tobytes()).digest()
    return {rates} if "nan" in start else {rates, start.encode()}


def distinct(traces: Iterable[Trace]) -> list[Trace]:
    first: dict[str, Trace] = {}
    for trace in traces:
        first.setdefault(json.dumps(trace.messages), trace)
    return list(first.values())


def balanced(traces: Sequence[Trace]) -> list[Trace]:
    """A case of each cause in turn, until the rarest has none left."""
    cases: dict[str | None, dict[str, list[Trace]]] = defaultdict(dict)
    for trace in traces:
        cases[trace.cause].setdefault(trace.case, []).append(trace)
    turns = zip(*(found.values() for found in cases.values()), strict=False)
    return [trace for turn in turns for case in turn for trace in case]
