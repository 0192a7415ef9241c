"""Turns a trace into tokens, and marks those that the model should learn to write."""

from typing import TypedDict

from cellsleuth.agent.checkpoint import Checkpoint
from cellsleuth.agent.tokens import ChatTokenizer
from cellsleuth.errors import InputError
from cellsleuth.finetune.traces import Trace

NO_LOSS = -100


class Example(TypedDict):
    input_ids: list[int]
    labels: list[int]


def as_examples(traces: list[Trace], origin: Checkpoint, response_only: bool) -> list[Example]:
    tokenizer = ChatTokenizer(origin)
    examples = [as_example(trace, tokenizer, response_only) for trace in traces]
    context = origin.settings("config.json").get("max_position_embeddings")
    for trace, example in zip(traces, examples, strict=True):
        if context and len(example["input_ids"]) > context:
            raise InputError(
                f"A trace of case {trace.case} has {len(example['input_ids'])} tokens, "
                f"but the model reads at most {context}."
            )
    return examples


def as_example(trace: Trace, tokenizer: ChatTokenizer, response_only: bool = True) -> Example:
    """Loss falls on the model's own turns, each with the token that ends it."""

    def text(turns: int, prompting: bool = False) -> str:
        return tokenizer.text(trace.messages[:turns], trace.tools or None, prompting)

    whole = text(len(trace.messages)).rstrip("\n")
    learned = bytearray([not response_only]) * len(whole)
    for index, turn in enumerate(trace.messages):
        if turn["role"] == "assistant":
            prompt, answered = text(index, prompting=True), text(index + 1).rstrip("\n")
            if not (whole.startswith(answered) and answered.startswith(prompt)):
                raise InputError(
                    "The model's chat template rewrites earlier turns, so its own words cannot "
                    "be told from the prompt. Use a model with a template that does not."
                )
            weight = bytes([bool(turn.get("weight", 1))])
            learned[len(prompt) : len(answered)] = weight * (len(answered) - len(prompt))
    encoded = tokenizer.encode(whole)
    labels = [
        token if learned[start] else NO_LOSS
        for token, (start, _) in zip(encoded.ids, encoded.offsets, strict=True)
    ]
    return Example(input_ids=encoded.ids, labels=labels)
