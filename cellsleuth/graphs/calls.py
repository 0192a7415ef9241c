"""Runs one tool call from a model. A call that is wrong gets a reply that says how to mend it."""

from collections.abc import Sequence

from langchain_core.messages import ToolCall, ToolMessage
from pydantic import ValidationError

from cellsleuth.agent.prompts import result_text
from cellsleuth.causes.cause import Cause
from cellsleuth.diagnosis.chain import Chain, Check
from cellsleuth.tools.registry import check_arguments


def run_call(
    call: ToolCall, chain: Chain, candidates: Sequence[Cause]
) -> tuple[ToolMessage, Check | None]:
    """The reply, and the chain's check if the call amounts to it."""

    def refusal(text: str) -> tuple[ToolMessage, None]:
        return ToolMessage(f"error: {text}", tool_call_id=call["id"], status="error"), None

    causes = {cause.tool: cause for cause in candidates}
    cause = causes.get(call["name"])
    if cause is None:
        return refusal(f"there is no such tool. The tools are {', '.join(causes)}.")
    try:
        arguments = check_arguments(cause).model_validate(call["args"])
    except ValidationError as error:
        problem = error.errors()[0]
        return refusal(f"{problem['loc'][0]}: {problem['msg']}. The tool needs no arguments.")
    check = chain.check(cause)
    result = check.result
    if given := arguments.model_dump(exclude_defaults=True):
        result = chain.check(cause, **given).result
    # A measurement of some other cell is no evidence for or against the cause.
    counted = check if result == check.result else None
    return ToolMessage(result_text(result), tool_call_id=call["id"]), counted
