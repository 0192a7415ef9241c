"""The agent's reply to one message. Only an answer to a question with options holds a box."""

from dataclasses import dataclass

from cellsleuth.drive.question import is_question
from cellsleuth.errors import InputError
from cellsleuth.graphs.result import Diagnosis
from cellsleuth.server.capacity import TooLargeError, worded
from cellsleuth.server.loading import Reading
from cellsleuth.server.service import Service

_PURPOSE = (
    "I find the root cause of a throughput drop in a 5G drive test. Send one message with the "
    "drive-test table, the cell table, the throughput target and the options to choose from."
)
_UNBOXED = str.maketrans({"\\": "", "{": "(", "}": ")"})


@dataclass(frozen=True)
class Reply:
    text: str
    input_tokens: int = 0
    """Over all the turns of the inner model, as is `output_tokens`."""
    output_tokens: int = 0


async def reply_to(service: Service, message: str) -> Reply:
    if not message.strip():
        return Reply(_PURPOSE)
    try:
        box = await service.measuring.run(lambda: service.read(_question(message), {}))
        return _answer(await service.diagnose(box).result, bool(box.scenario.options))
    except TooLargeError:
        raise
    except InputError as error:
        return Reply(f"{_PURPOSE}\n\n{_unboxed(worded(error))}")


def _question(message: str) -> Reading:
    if not is_question(message):
        raise InputError("This message states no throughput target, and offers no options.")
    return Reading.model_construct(text=message)


def _answer(diagnosis: Diagnosis, has_options: bool) -> Reply:
    notes = [_unboxed(f"Note: {note}") for note in diagnosis.notes]
    if not diagnosis.drops:
        return Reply("\n".join(["There is no drop to explain.", *notes]))
    (verdict,) = diagnosis.drops
    # Without options the box would hold the catalogue's code, which a scorer may take for a label.
    text = verdict.explanation
    if not has_options:
        text = _unboxed(text.removesuffix(f"\n\\boxed{{{verdict.label}}}"))
    used = [usage for m in verdict.messages if (usage := getattr(m, "usage_metadata", None))]
    return Reply(
        "\n".join([*notes, text]),
        sum(usage["input_tokens"] for usage in used),
        sum(usage["output_tokens"] for usage in used),
    )


def _unboxed(text: str) -> str:
    """Notes and refusals quote the message, which may hold a box of its own."""
    return text.translate(_UNBOXED)
