"""The shipped adapter, merged, on transformers' `generate` in bfloat16, as a chat model."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any

import torch
from langchain_core.messages import AIMessage, BaseMessage
from peft import PeftModel
from transformers import AutoModelForCausalLM, AutoTokenizer

import cellsleuth
from cellsleuth.agent.checkpoint import SHIPPED_ADAPTER, open_checkpoint
from cellsleuth.agent.template import TOOL_TEMPLATE, as_chat
from cellsleuth.finetune.teaching.attempts import FunctionModel

Request = tuple[str, "Future[str]"]


class OnTransformers:
    def __init__(self) -> None:
        base = open_checkpoint(SHIPPED_ADAPTER).base
        network = AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32)
        adapted: Any = PeftModel.from_pretrained(network, SHIPPED_ADAPTER)
        self._network = adapted.merge_and_unload().bfloat16()
        self._tokenizer: Any = AutoTokenizer.from_pretrained(base, padding_side="left")
        self._requests: SimpleQueue[Request | None] = SimpleQueue()

    def diagnose(self, questions: Sequence[str], batch: int) -> None:
        """The graphs run on threads, and `generate` gets one turn of each at a time."""
        chat, left = FunctionModel(reply=self._reply), len(questions)
        with ThreadPoolExecutor(batch) as pool:
            runs = [pool.submit(cellsleuth.diagnose, text, model=chat) for text in questions]
            for run in runs:
                run.add_done_callback(lambda _: self._requests.put(None))
            waiting: list[Request] = []
            while left:
                request = self._requests.get()
                waiting += [request] if request else []
                left -= request is None
                if waiting and len(waiting) == min(batch, left):
                    self._generate(waiting)
                    waiting = []
        for run in runs:
            run.result()

    def _reply(self, messages: list[BaseMessage], tools: Sequence[Any]) -> AIMessage:
        prompt = self._tokenizer.apply_chat_template(
            [as_chat(message) for message in messages],
            tools,
            chat_template=TOOL_TEMPLATE,
            add_generation_prompt=True,
            tokenize=False,
        )
        reply: Future[str] = Future()
        self._requests.put((prompt, reply))
        return AIMessage(reply.result())

    def _generate(self, requests: list[Request]) -> None:
        prompts = self._tokenizer([text for text, _ in requests], padding=True, return_tensors="pt")
        tokens = self._network.generate(**prompts, max_new_tokens=300, do_sample=False)
        for (_, reply), row in zip(requests, tokens, strict=True):
            reply.set_result(self._tokenizer.decode(row[prompts["input_ids"].shape[1] :], True))
