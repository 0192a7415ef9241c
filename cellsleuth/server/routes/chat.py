"""The HTTP route for chatting about a scenario."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from cellsleuth.graphs.chat.memory import Memory, Turn
from cellsleuth.server.capacity import NotFoundError
from cellsleuth.server.routes.dependencies import CurrentScenario, CurrentService
from cellsleuth.server.store import new_id

router = APIRouter()


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: str = Field(description="In words, or a command such as /help.")
    chat_id: str | None = Field(None, description="From the last reply. Without it, a new chat.")


class Reply(Turn):
    chat_id: str


@router.post("/scenarios/{scenario_id}/chat")
async def chat(service: CurrentService, stored: CurrentScenario, asked: Question) -> Reply:
    """One turn. A chat remembers its own drop and cell, and nothing of any other chat."""
    memory = Memory() if asked.chat_id is None else stored.chats.get(asked.chat_id)
    if memory is None:
        raise NotFoundError("This scenario has no such chat. Leave out chat_id to start one.")
    is_command = asked.question.lstrip().startswith("/")

    def answer() -> Memory:
        # LangGraph takes a second to import, which only a server that chats should pay.
        from cellsleuth.graphs.chat.conversation import Conversation

        model = None if is_command else service.chat_model()
        conversation = Conversation(stored.analysis.by_rules(), model)
        conversation.memory = memory
        conversation.ask(asked.question)
        return conversation.memory

    workers = service.measuring if is_command else service.inference
    chat_id = asked.chat_id or new_id()
    stored.chats[chat_id] = after = await workers.run(answer)
    return Reply(chat_id=chat_id, **after.turns[-1].model_dump())
