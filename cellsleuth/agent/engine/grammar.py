"""A grammar under which a reply is free text or valid tool calls. It fixes syntax only."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from tokenizers import Tokenizer

from cellsleuth.agent.printed_calls import CLOSE_CALL, OPEN_CALL

_COMPACT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


def reply_grammar(tools: Sequence[Mapping[str, Any]], tokenizer: Tokenizer) -> str:
    """In llguidance's dialect of Lark."""

    def tag(text: str) -> str:
        token = tokenizer.token_to_id(text)
        return json.dumps(text) if token is None else f"<[{token}]>"

    def named(function: Mapping[str, Any]) -> str:
        opening = f'\n{{"name": "{function["name"]}", "arguments": '
        schema = {**function.get("parameters", {}), "x-guidance": _COMPACT}
        return f"{json.dumps(opening)} %json {json.dumps(schema)}"

    # Text can only be told to stop for a call where the opening tag is a token of its own.
    lead = "" if tokenizer.token_to_id(OPEN_CALL) is None else "TEXT?"
    more = f'("\\n" call){{0,{len(tools) - 1}}}' if len(tools) > 1 else ""
    return "\n".join(
        [
            f"start: TEXT | {lead} call {more}",
            f'call: {tag(OPEN_CALL)} function "}}\\n" {tag(CLOSE_CALL)}',
            f"function: {' | '.join(named(tool['function']) for tool in tools)}",
            r"TEXT: /[^<](.|\n)*/",
        ]
    )
