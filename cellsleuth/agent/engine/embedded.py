"""The embedded chat model: a checkpoint on ONNX Runtime, in this process."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.messages.ai import UsageMetadata
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from llguidance import LLMatcher, LLTokenizer
from numpy.typing import NDArray

from cellsleuth.agent.checkpoint import Checkpoint
from cellsleuth.agent.engine.grammar import reply_grammar
from cellsleuth.agent.engine.lookahead import Lookahead, Recollection
from cellsleuth.agent.engine.runtime import Engine
from cellsleuth.agent.replies import with_tool_calls
from cellsleuth.agent.template import as_chat
from cellsleuth.agent.tokens import ChatTokenizer, Tools
from cellsleuth.errors import ModelError, PromptTooLongError

_LEAD_IN = 32


class Generator:
    """Turns a conversation into the text of the next reply."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._engine = Engine(checkpoint)
        self._recollection = Recollection()
        self._chat = ChatTokenizer(checkpoint)
        self._stops = self._chat.stops

    def prompt(self, messages: Sequence[BaseMessage], tools: Tools | None) -> list[int]:
        text = self._chat.text([as_chat(message) for message in messages], tools, prompting=True)
        return list(self._chat.encode(text).ids)

    def complete(
        self,
        prompt: list[int],
        tools: Tools | None,
        max_tokens: int,
        temperature: float = 0,
        seed: int = 0,
    ) -> list[int]:
        # A sample depends on the seed and the prompt, and not on what ran before it.
        random = np.random.default_rng([seed, *prompt]) if temperature else None
        context = self._engine.shape.context
        if len(prompt) >= context:
            raise PromptTooLongError(
                f"The prompt has {len(prompt)} tokens, but the model reads at most {context}."
            )
        tokens, end = list(prompt), min(len(prompt) + max_tokens, context)
        matcher = self._matcher(tools) if tools else None
        with self._engine.lane() as lane:
            ahead = Lookahead(lane, self._recollection, self._stops, end)
            while len(tokens) < end:
                # What the grammar forces costs no step of its own: it goes in as prefill.
                chosen = (matcher and matcher.compute_ff_tokens()) or [
                    _choose(ahead.scores(tokens), matcher, temperature, random)
                ]
                if chosen[0] in self._stops:
                    break
                if matcher and not matcher.consume_tokens(chosen):
                    raise ModelError(f"The tool grammar failed: {matcher.get_error()}")
                tokens += chosen
        self._recollection.add([*tokens[max(0, len(prompt) - _LEAD_IN) :], self._stops[0]])
        return tokens[len(prompt) :]

    def decode(self, tokens: list[int]) -> str:
        return self._chat.decode(tokens)

    def _matcher(self, tools: Tools) -> LLMatcher:
        matcher = LLMatcher(
            self._vocabulary, reply_grammar(tools, self._chat.tokenizer), log_level=0
        )
        if matcher.is_error():
            raise ModelError(f"The tools cannot be written as a grammar: {matcher.get_error()}")
        return matcher

    @cached_property
    def _vocabulary(self) -> LLTokenizer:
        size = self._engine.shape.vocabulary
        return LLTokenizer(self._chat.definition, n_vocab=size, eos_token=self._stops[0], slices=[])


def _choose(
    scores: NDArray[np.float32],
    matcher: LLMatcher | None,
    temperature: float,
    random: np.random.Generator | None,
) -> int:
    if random:
        scores += temperature * random.gumbel(size=scores.size)
    # The best token is nearly always valid, and then the whole mask is not needed.
    if matcher and not matcher.validate_tokens([int(scores.argmax())]):
        allowed = np.frombuffer(matcher.compute_logit_bias(), np.uint8)[: scores.size]
        scores[allowed == 0] = -np.inf
    return int(scores.argmax())


class EmbeddedChat(BaseChatModel):
    generator: Generator
    max_tokens: int = 1024
    temperature: float = 0
    seed: int = 0

    @property
    def _llm_type(self) -> str:
        return "cellsleuth-embedded"

    def bind_tools(
        self,
        tools: Sequence[dict[str, Any] | type | Callable[..., Any] | BaseTool],
        **kwargs: Any,
    ) -> Runnable[LanguageModelInput, AIMessage]:
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools])

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        tools: Tools | None = None,
        list_tools: bool = True,
        **kwargs: Any,
    ) -> ChatResult:
        prompt = self.generator.prompt(messages, tools if list_tools else None)
        tokens = self.generator.complete(
            prompt, tools, self.max_tokens, self.temperature, self.seed
        )
        usage = UsageMetadata(
            input_tokens=len(prompt),
            output_tokens=len(tokens),
            total_tokens=len(prompt) + len(tokens),
        )
        ending = {"finish_reason": "length" if len(tokens) >= self.max_tokens else "stop"}
        reply = AIMessage(
            self.generator.decode(tokens), usage_metadata=usage, response_metadata=ending
        )
        message = with_tool_calls(reply) if tools else reply
        return ChatResult(generations=[ChatGeneration(message=message)])
