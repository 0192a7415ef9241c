"""A chat model that says what the test tells it to, and remembers what it was told."""

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from cellsleuth.agent.replies import new_call


def calls(*names, **arguments):
    return AIMessage("", tool_calls=[new_call(name, arguments) for name in names])


class Scripted(BaseChatModel):
    """The last reply repeats for ever."""

    replies: list
    prompts: list = []  # noqa: RUF012 (pydantic copies it)

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **kwargs):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        reply = self.replies[min(len(self.prompts), len(self.replies) - 1)]
        self.prompts.append(messages)
        message = AIMessage(reply) if isinstance(reply, str) else reply
        return ChatResult(generations=[ChatGeneration(message=message)])
