"""A checkpoint's tokenizer with its chat template: the same text in training and in use."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from tokenizers import Encoding, Tokenizer

from cellsleuth.agent.checkpoint import Checkpoint
from cellsleuth.agent.template import render
from cellsleuth.errors import ModelError

Tools = Sequence[Mapping[str, Any]]


class ChatTokenizer:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.definition = checkpoint.file("tokenizer.json").read_text(encoding="utf-8")
        self.tokenizer = Tokenizer.from_str(self.definition)
        self._template = checkpoint.chat_template
        settings = checkpoint.settings("tokenizer_config.json")
        self._marks = {name: _content(settings.get(name)) for name in ("bos_token", "eos_token")}
        stops = checkpoint.settings("generation_config.json").get("eos_token_id")
        stops = [self.tokenizer.token_to_id(self._marks["eos_token"]), *np.ravel([stops]).tolist()]
        self.stops: list[int] = [token for token in stops if token is not None]
        if not self.stops:
            raise ModelError(f"{checkpoint.base} names no end-of-text token.")
        added = self.tokenizer.get_added_tokens_decoder().values()
        self._control = re.compile("|".join(re.escape(t.content) for t in added if t.special))

    def text(self, turns: Sequence[Mapping[str, Any]], tools: Tools | None, prompting: bool) -> str:
        # A control token that someone typed must not end the turn.
        safe = [
            {**turn, "content": self._control.sub(lambda mark: " ".join(mark[0]), turn["content"])}
            for turn in turns
        ]
        return render(self._template, safe, tools, add_generation_prompt=prompting, **self._marks)

    def encode(self, text: str) -> Encoding:
        return self.tokenizer.encode(text, add_special_tokens=False)

    def decode(self, tokens: list[int]) -> str:
        return str(self.tokenizer.decode(tokens, skip_special_tokens=False))


def _content(token: str | dict[str, str] | None) -> str:
    return token["content"] if isinstance(token, dict) else token or ""
