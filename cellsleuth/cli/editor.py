"""The line editor of a chat in a terminal, with history and completion."""

from collections.abc import Iterable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.output import create_output

from cellsleuth.graphs.chat.prompts import EXAMPLES, OWN_COMMANDS
from cellsleuth.tools.registry import TOOLS


class ChatCompleter(Completer):
    """Commands and their arguments' names, or else example questions."""

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor
        name, space, _ = typed.removeprefix("/").partition(" ")
        if not typed.startswith("/"):
            options = dict.fromkeys(EXAMPLES if event.completion_requested else (), "")
        elif not space:
            described = {tool.name: tool.description for tool in TOOLS.values()}
            options = {f"/{key}": text for key, text in (described | OWN_COMMANDS).items()}
        else:
            fields = TOOLS[name].arguments.model_fields if name in TOOLS else {}
            options = {f"{key}=": field.description or "" for key, field in fields.items()}
            typed = typed.rpartition(" ")[2]
        for option, meaning in options.items():
            if option.startswith(typed):
                yield Completion(option, -len(typed), display_meta=meaning)


def typed_lines(history: Iterable[str]) -> Iterator[str]:
    session: PromptSession[str] = PromptSession(
        "> ",
        history=InMemoryHistory(list(history)),
        completer=ChatCompleter(),
        auto_suggest=AutoSuggestFromHistory(),
        output=create_output(always_prefer_tty=True),
    )
    while True:
        try:
            yield session.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
