"""The agent's reply to one message. Only an answer to a question with options holds a box."""

from cellsleuth.diagnosis.result import Diagnosis
from cellsleuth.errors import InputError
from cellsleuth.readers.question import read_question
from cellsleuth.server.capacity import worded
from cellsleuth.server.service import Service

_PURPOSE = (
    "I find the root cause of a throughput drop in a 5G drive test. Send one message with the "
    "drive-test table, the cell table, the throughput target and the options to choose from."
)
_UNBOXED = str.maketrans({"\\": "", "{": "(", "}": ")"})


async def reply_to(service: Service, message: str) -> str:
    text, target_mbps = message.encode(errors="replace").decode(), service.profile.target_mbps
    try:
        scenario = await service.measuring.run(lambda: read_question(text, target_mbps))
        diagnosis = await service.diagnose(service.analysis(scenario)).result
    except InputError as error:
        return f"{_PURPOSE}\n\n{_unboxed(worded(error))}"
    return _answer(diagnosis, bool(scenario.options))


def _answer(diagnosis: Diagnosis, has_options: bool) -> str:
    notes = [_unboxed(f"Note: {note}") for note in diagnosis.notes]
    if not diagnosis.drops:
        return "\n".join(["There is no drop to explain.", *notes])
    (verdict,) = diagnosis.drops
    # Without options the box would hold the catalogue's code, which a scorer may take for a label.
    text = verdict.explanation
    if not has_options:
        text = _unboxed(text.removesuffix(f"\n\\boxed{{{verdict.label}}}"))
    return "\n".join([*notes, text])


def _unboxed(text: str) -> str:
    """Notes and refusals quote the message, which may hold a box of its own."""
    return text.translate(_UNBOXED)
