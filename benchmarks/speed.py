"""cellsleuth beside what a user would run instead: medians of interleaved repeats.

Usage: python benchmarks/speed.py
"""

import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import torch
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from peft import PeftModel
from transformers import AutoModelForCausalLM, AutoTokenizer

import cellsleuth
from cellsleuth.agent.checkpoint import SHIPPED_ADAPTER, open_checkpoint
from cellsleuth.agent.template import TOOL_TEMPLATE, as_chat
from cellsleuth.simulate.drives import long_drive, simulate
from cellsleuth.simulate.write import CLASSIC, as_question, cell_table, log_table

REPEATS = 3
EXPORT_COLUMNS = 278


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


def compare(name: str, ours: Callable[[], object], theirs: Callable[[], object], per: int) -> None:
    seconds: tuple[list[float], list[float]] = [], []
    for _ in range(REPEATS + 1):
        for runs, job in zip(seconds, (ours, theirs), strict=True):
            start = time.perf_counter()
            job()
            runs.append((time.perf_counter() - start) / per)
    own, other = (statistics.median(runs[1:]) for runs in seconds)
    print(f"{name}: {own:.3g} s against {other:.3g} s, {other / own:.1f} times as fast", flush=True)


def agent() -> None:
    base = open_checkpoint(SHIPPED_ADAPTER).base
    network = AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32)
    merged = PeftModel.from_pretrained(network, SHIPPED_ADAPTER).merge_and_unload().bfloat16()
    chat = TransformersChat(network=merged, tokenizer=AutoTokenizer.from_pretrained(base))
    questions = [as_question(simulate(2000, fault)) for fault in CLASSIC]
    compare(
        "agent, one question, against transformers",
        lambda: [cellsleuth.diagnose(text) for text in questions],
        lambda: [cellsleuth.diagnose(text, model=chat) for text in questions],
        per=len(questions),
    )


def rules(hours: int, folder: Path) -> None:
    """A log as XCAL exports it: ten rows a second, wide, and mostly blank."""
    scenario = long_drive(2000, 60 * hours, 30 * hours, cells=5000).scenario
    log, cells = folder / "log.csv", folder / "cells.csv"
    cells.write_text(cell_table(scenario, ","), encoding="utf-8")
    header, *rows = log_table(scenario, ",").splitlines()
    own = header.count(",")
    others = range(EXPORT_COLUMNS - 1 - own)
    rng = np.random.default_rng(0)
    fillers = [
        "".join(f",{rng.normal(50, 30):.2f}" if rng.random() < 0.2 else "," for _ in others)
        for _ in range(9)
    ]
    with log.open("w", encoding="utf-8") as file:
        file.write(header + "".join(f",Other {number}" for number in others) + "\n")
        for row in rows:
            file.write(row + "," * len(others) + "\n")
            file.writelines(f"{row[:19]}.{i + 1}{',' * own}{x}\n" for i, x in enumerate(fillers))
    compare(
        f"rules, {hours} h, {10 * len(rows)} rows, against pandas.read_csv alone",
        lambda: cellsleuth.diagnose(cellsleuth.load(log, cells=cells), mode="rules"),
        lambda: pd.read_csv(log, low_memory=False),
        per=1,
    )


if __name__ == "__main__":
    agent()
    with TemporaryDirectory() as scratch:
        for length in (1, 10):
            rules(length, Path(scratch))
