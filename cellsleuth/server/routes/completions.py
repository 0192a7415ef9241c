"""The OpenAI chat API, with the whole agent as its one model."""

import json
import time
from collections.abc import Iterator
from typing import Any, Literal

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from fastapi.sse import format_sse_event
from pydantic import BaseModel, Field, StrictBool, StrictInt

from cellsleuth.server.capacity import NotFoundError
from cellsleuth.server.routes.dependencies import CurrentService
from cellsleuth.server.routes.replies import reply_to
from cellsleuth.server.routes.scenarios import EVENTS
from cellsleuth.server.store import new_id

MODEL = "cellsleuth"
_CARD = {"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL}
# Harnesses expect these. Code reads the message and writes the reply, so neither has tokens.
_USAGE = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}

router = APIRouter(prefix="/v1", tags=["OpenAI"])


class Part(BaseModel):
    text: str = ""


class Message(BaseModel):
    role: str
    content: str | list[Part] | None = None

    @property
    def text(self) -> str:
        parts = self.content or ""
        return parts if isinstance(parts, str) else "\n".join(part.text for part in parts)


class StreamOptions(BaseModel):
    include_usage: StrictBool = False


class Completion(BaseModel):
    """Other fields, such as temperature, max_tokens and tools, are accepted and have no effect."""

    model: str = Field(examples=[MODEL])
    messages: list[Message] = Field(min_length=1)
    n: StrictInt | None = Field(None, ge=1, le=128, description="The choices are all the same.")
    stream: StrictBool | None = None
    stream_options: StreamOptions | None = None


@router.get("/models")
async def list_models() -> dict[str, Any]:
    return {"object": "list", "data": [_CARD]}


@router.get("/models/{model}")
async def retrieve_model(model: str) -> dict[str, Any]:
    if model != MODEL:
        raise NotFoundError(f'There is no model "{model[:100]}". The only one is "{MODEL}".')
    return _CARD


@router.post(
    "/chat/completions", response_model=dict[str, Any], responses={200: {"content": EVENTS}}
)
async def complete(service: CurrentService, asked: Completion) -> Response:
    """Answers the last user message. A question with tables and options gets the explanation,
    which ends with the boxed label. Anything else gets a statement with no box."""
    await retrieve_model(asked.model)
    text = next((m.text for m in reversed(asked.messages) if m.role == "user"), "")
    reply = await reply_to(service, text)
    head = {"id": f"chatcmpl-{new_id()}", "created": int(time.time()), "model": MODEL}
    if asked.stream:
        # No word of the reply is known before the verifier has passed it, so all go at once.
        data = [*(json.dumps(head | chunk) for chunk in _chunks(asked, reply)), "[DONE]"]
        events = b"".join(format_sse_event(data_str=item) for item in data)
        return Response(events, media_type="text/event-stream")
    choices = _choices(asked, "stop", message={"role": "assistant", "content": reply})
    body = {"object": "chat.completion", "choices": choices, "usage": _USAGE}
    return JSONResponse(head | body)


def _chunks(asked: Completion, reply: str) -> Iterator[dict[str, Any]]:
    kind = {"object": "chat.completion.chunk"}
    yield kind | {"choices": _choices(asked, None, delta={"role": "assistant", "content": ""})}
    for line in reply.splitlines(keepends=True):
        yield kind | {"choices": _choices(asked, None, delta={"content": line})}
    yield kind | {"choices": _choices(asked, "stop", delta={})}
    if asked.stream_options and asked.stream_options.include_usage:
        yield kind | {"choices": [], "usage": _USAGE}


def _choices(asked: Completion, end: Literal["stop"] | None, **said: object) -> list[object]:
    return [{"index": index, **said, "finish_reason": end} for index in range(asked.n or 1)]
