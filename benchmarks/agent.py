"""The shipped agent, beside the same adapter and graph on transformers."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from peft import PeftModel
from transformers import AutoModelForCausalLM, AutoTokenizer

import cellsleuth
from benchmarks.inputs import Inputs
from benchmarks.timing import Row, compare
from cellsleuth.agent.checkpoint import SHIPPED_ADAPTER, open_checkpoint
from cellsleuth.agent.template import TOOL_TEMPLATE, as_chat


class TransformersChat(BaseChatModel):
    """The shipped adapter, merged, on transformers' `generate` in bfloat16."""

    network: Any
    tokenizer: Any

    @property
    def _llm_type(self) -> str:
        return "transformers"

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Any:
        return self.bind(tools=tools)

    def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        prompt = self.tokenizer.apply_chat_template(
            [as_chat(message) for message in messages],
            kwargs["tools"],
            chat_template=TOOL_TEMPLATE,
            add_generation_prompt=True,
            return_tensors="pt",
        )
        tokens = self.network.generate(**prompt, max_new_tokens=300, do_sample=False)
        text = self.tokenizer.decode(tokens[0, prompt["input_ids"].shape[1] :], True)
        return ChatResult(generations=[ChatGeneration(message=AIMessage(text))])


def one_question(inputs: Inputs) -> Iterator[Row]:
    base = open_checkpoint(SHIPPED_ADAPTER).base
    network = AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32)
    merged = PeftModel.from_pretrained(network, SHIPPED_ADAPTER).merge_and_unload().bfloat16()
    chat = TransformersChat(network=merged, tokenizer=AutoTokenizer.from_pretrained(base))
    questions = inputs.questions(8)
    yield compare(
        "Agent, one question, warm",
        lambda: [cellsleuth.diagnose(text) for text in questions],
        "transformers' `generate`, bf16",
        lambda: [cellsleuth.diagnose(text, model=chat) for text in questions],
        at_most=1 / 5,
        per=len(questions),
    )
