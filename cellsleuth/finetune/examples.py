"""Turns a trace into tokens, and marks those that the model should learn to write."""

from dataclasses import dataclass

from tokenizers import Tokenizer

from cellsleuth.agent.template import TOOL_TEMPLATE, render
from cellsleuth.finetune.traces import Trace


@dataclass(frozen=True)
class Example:
    tokens: list[int]
    targets: list[int]
    """Positions of the tokens in the model's own turns, with the token that ends each turn."""


def as_example(trace: Trace, tokenizer: Tokenizer) -> Example:
    def text(turns: int, prompting: bool = False) -> str:
        messages = trace.messages[:turns]
        return render(TOOL_TEMPLATE, messages, trace.tools, add_generation_prompt=prompting)

    spans = [
        range(len(text(index, prompting=True)), len(text(index + 1).rstrip("\n")))
        for index, turn in enumerate(trace.messages)
        if turn["role"] == "assistant" and turn.get("weight", 1)
    ]
    encoded = tokenizer.encode(text(len(trace.messages)).rstrip("\n"), add_special_tokens=False)
    starts = [start for start, _ in encoded.offsets]
    targets = [i for i, start in enumerate(starts) if any(start in span for span in spans)]
    return Example(encoded.ids, targets)
