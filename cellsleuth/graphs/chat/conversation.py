"""A chat about one scenario, turn by turn."""

from collections.abc import Callable
from typing import Any

from langchain_core.messages import ToolCall
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langsmith import tracing_context

from cellsleuth.agent.models import Model
from cellsleuth.drive.drops import find_drops
from cellsleuth.drive.scenario import Scenario
from cellsleuth.errors import InputError
from cellsleuth.graphs.chat.graph import MAX_MODEL_TURNS, Context, builder, opening
from cellsleuth.graphs.chat.memory import Memory, Turn
from cellsleuth.graphs.chat.threads import refocused, thread_ids
from cellsleuth.tools.analysis import Analysis

MAX_QUESTION_CHARACTERS = 2000

_GRAPH = builder().compile()


class Conversation:
    """Without a model it takes slash commands only. With a store, it is saved after each turn."""

    def __init__(
        self, analysis: Analysis, model: Model | None, store: BaseCheckpointSaver[Any] | None = None
    ) -> None:
        self.analysis, self.model, self.store, self.memory = analysis, model, store, Memory()
        self._graph = _GRAPH.copy({"checkpointer": store}) if store else _GRAPH
        self._thread = _thread(analysis.scenario, store) if store else ""
        self._config = RunnableConfig(
            configurable={"thread_id": self._thread}, recursion_limit=2 * MAX_MODEL_TURNS + 5
        )

    def ask(self, question: str, on_call: Callable[[ToolCall], None] = lambda _: None) -> Turn:
        question = question.encode(errors="replace").decode().strip()
        if not 0 < len(question) <= MAX_QUESTION_CHARACTERS:
            raise InputError(f"A question has from 1 to {MAX_QUESTION_CHARACTERS} characters.")
        with tracing_context(enabled=False):
            state = self._graph.invoke(
                opening(question, self.memory),
                self._config,
                context=Context(self.analysis, self.model, on_call),
                durability="exit" if self.store else None,
            )
        self.memory = Memory(**state["memory"])
        return self.memory.turns[-1]

    def resume(self) -> None:
        """Takes up the stored chat about this scenario where it stopped."""
        stored = Memory(**self._graph.get_state(self._config).values.get("memory", {}))
        self.memory = refocused(stored, find_drops(self.analysis.scenario))

    def history(self) -> list[Turn]:
        """Every stored turn about this scenario, oldest first."""
        states = reversed(list(self._graph.get_state_history(self._config)))
        return [Turn(**s.values["memory"]["turns"][-1]) for s in states if not s.next]

    def forget(self) -> None:
        self.memory = Memory()
        if self.store:
            self.store.delete_thread(self._thread)


def _thread(scenario: Scenario, store: BaseCheckpointSaver[Any]) -> str:
    ids = thread_ids(scenario)
    return next((id_ for id_ in ids if store.get({"configurable": {"thread_id": id_}})), ids[0])
