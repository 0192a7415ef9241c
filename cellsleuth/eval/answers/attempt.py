"""A row's model, set up for one sample, with a count of what it says."""

import gc
from dataclasses import replace
from threading import Lock
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, LLMResult

from cellsleuth.agent.models import Model, embedded_model, named_checkpoint, sampling
from cellsleuth.agent.replies import is_cut_off, spoken, with_tool_calls
from cellsleuth.agent.template import as_chat
from cellsleuth.diagnosis.result import Verdict
from cellsleuth.errors import ModelError
from cellsleuth.eval.answers.rows import Row, fingerprint
from cellsleuth.eval.answers.stored import Effort
from cellsleuth.graphs.verify import boxed_cause

_opening = Lock()
_opened: dict[tuple[str | None, ...], Model] = {}


class Attempt(BaseCallbackHandler):
    def __init__(self, row: Row, sample: int, base_url: str | None) -> None:
        self._replies: list[AIMessage] = []
        self._has_tools = row.mode == "agent"
        shared = _shared_model(row, base_url)
        model = sampling(shared, row.temperature, row.seed + sample, row.max_tokens)
        self.model = replace(model, chat=model.chat.model_copy(update={"callbacks": [self]}))

    def on_llm_end(self, response: LLMResult, **kwargs: Any) -> None:
        generation = response.generations[0][0]
        assert isinstance(generation, ChatGeneration) and isinstance(generation.message, AIMessage)
        reply = generation.message
        self._replies.append(with_tool_calls(reply) if self._has_tools else reply)

    def last_cause(self) -> str | None:
        answers = [r for r in self._replies if not (r.tool_calls or r.invalid_tool_calls)]
        return boxed_cause(spoken(answers[-1])) if answers and not is_cut_off(answers[-1]) else None

    def record(self, verdict: Verdict) -> dict[str, Any]:
        """The case's trace and effort."""
        replies = self._replies
        usage = [reply.usage_metadata for reply in replies if reply.usage_metadata]
        malformed = sum(len(reply.invalid_tool_calls) for reply in replies)
        refused = sum(isinstance(m, ToolMessage) and m.status == "error" for m in verdict.messages)
        effort = Effort(
            replies=len(replies),
            words=sum(len(reply.text.split()) for reply in replies),
            input_tokens=sum(used["input_tokens"] for used in usage) if usage else None,
            output_tokens=sum(used["output_tokens"] for used in usage) if usage else None,
            tool_calls=sum(len(reply.tool_calls) for reply in replies) + malformed,
            failed_calls=refused + malformed,
        )
        return {"effort": effort, "trace": [as_chat(message) for message in verdict.messages]}


def _shared_model(row: Row, base_url: str | None) -> Model:
    """A process holds one model, which all of its threads use."""
    key = row.model, row.weights_sha256, base_url
    with _opening:
        if key not in _opened:
            _opened.clear()
            gc.collect()
            _opened[key] = _open(row, base_url)
        return _opened[key]


def _open(row: Row, base_url: str | None) -> Model:
    assert row.model
    if base_url is not None:
        from cellsleuth.agent.remote import server_chat

        return Model(server_chat(base_url, row.model))
    checkpoint = named_checkpoint(row.model)
    if fingerprint(checkpoint) != row.weights_sha256:
        raise ModelError(
            f"The model {row.model} is not the one that this run began with. "
            "Its files changed, or a worker has another copy."
        )
    return embedded_model(checkpoint)
