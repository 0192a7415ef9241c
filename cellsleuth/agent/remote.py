"""A chat model on an OpenAI-compatible server that the user names."""

import logging
import os
import re
from collections.abc import Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import openai
from langchain_core.exceptions import ContextOverflowError
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI
from pydantic import Field, SecretStr

from cellsleuth.agent.dialects import Json, adapt_request, refused_field, with_sent_fields
from cellsleuth.agent.models import ServerFailedError
from cellsleuth.errors import ModelError, PromptTooLongError

# Not OPENAI_API_KEY: a key for one service must not be sent to another.
KEY_VARIABLE = "CELLSLEUTH_API_KEY"
VOTER_KEY_VARIABLE = "CELLSLEUTH_VOTER_API_KEY"
RETRIES = 3

_THIS_MACHINE = re.compile(r"(.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|::1?")
_TIMEOUT = openai.Timeout(600, connect=5)
_TOO_LONG = re.compile(r"context[ _-](length|size|window|limit)|(prompt|input) is too long", re.I)


@dataclass
class ServerHistory:
    """What earlier requests have shown. Every copy of a chat model shares it."""

    has_answered: bool = False
    refused: frozenset[str] = frozenset()


class ServerChat(ChatOpenAI):
    key_variable: str = KEY_VARIABLE
    history: ServerHistory = Field(default_factory=ServerHistory, exclude=True)

    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        with _explained(str(self.openai_api_base), self.key_variable, self.history):
            result, refused = self._accepted(self.history.refused, *args, **kwargs)
        if "temperature" in refused - self.history.refused:
            warning = "The model refuses a temperature, so the server's own applies."
            logging.getLogger(__name__).warning(warning)
        self.history.refused |= refused
        self.history.has_answered = True
        return result

    def _accepted(
        self, refused: Set[str], *args: Any, **kwargs: Any
    ) -> tuple[ChatResult, Set[str]]:
        """Asks again without each field that the server refuses. Returns those fields too."""
        while True:
            try:
                return super()._generate(*args, refused=refused, **kwargs), refused
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                name = refused_field(error.message, refused)
                if name is None or _is_too_long(error):
                    raise
                refused = refused | {name}

    def _get_request_payload(self, input_: LanguageModelInput, **kwargs: Any) -> Json:
        refused = kwargs.pop("refused", self.history.refused)
        request = super()._get_request_payload(input_, **kwargs)
        return adapt_request(request, self._convert_input(input_).to_messages(), refused)

    def _create_chat_result(self, response: Any, generation_info: Json | None = None) -> ChatResult:
        """LangChain drops the reasoning fields, and fails on some forms of call."""
        completion = response.model_dump(warnings=False)
        choice = completion["choices"][0]
        sent = choice["message"]
        choice["message"] = {"role": "assistant", "content": sent["content"]}
        result = super()._create_chat_result(completion, generation_info)
        reply = result.generations[0].message
        assert isinstance(reply, AIMessage)
        # JSON can hold half of a surrogate pair, which no file or later message takes.
        reply.content = reply.text.encode(errors="replace").decode()
        cut_off = choice["finish_reason"] == "length"
        result.generations[0].message = with_sent_fields(reply, sent, cut_off)
        return result


def server_chat(base_url: str, model: str | None, voter: bool = False) -> ServerChat:
    """Without a name, the server's only model is used.

    The client retries a lost connection, a timeout, a rate limit or a 5xx. It waits as Retry-After
    says, up to two minutes, or else longer each time.
    """
    try:
        address = urlsplit(base_url)
        if address.scheme not in ("http", "https") or not address.hostname or address.port == 0:
            raise ValueError
    except ValueError:
        raise ModelError(f"{base_url} is not a URL such as http://127.0.0.1:8080/v1.") from None
    key_variable = VOTER_KEY_VARIABLE if voter else KEY_VARIABLE
    key = os.environ.get(key_variable) or "none"
    return ServerChat(
        model=model or _only_model(base_url, key, key_variable),
        key_variable=key_variable,
        base_url=base_url,
        api_key=SecretStr(key),
        openai_proxy=None,
        http_client=_http_client(base_url),
        # Otherwise it builds a transport of its own, and warns that this ignores proxies.
        http_socket_options=(),
        temperature=0,
        timeout=_TIMEOUT,
        max_retries=RETRIES,
        use_responses_api=False,
        disable_streaming=True,
    )


def without_secrets(base_url: str) -> str:
    """A password or a key in the address stays out of messages and files."""
    address = urlsplit(base_url)
    return f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}".rstrip("/")


def _http_client(base_url: str) -> openai.DefaultHttpxClient:
    """No proxy gets what is meant for this machine, and no server gets an OpenAI account's IDs."""

    def anonymise(request: Any) -> None:
        for header in ("OpenAI-Organization", "OpenAI-Project"):
            request.headers.pop(header, None)

    here = _THIS_MACHINE.fullmatch(urlsplit(base_url).hostname or "")
    return openai.DefaultHttpxClient(trust_env=not here, event_hooks={"request": [anonymise]})


def _only_model(base_url: str, key: str, key_variable: str) -> str:
    client = openai.OpenAI(
        base_url=base_url,
        api_key=key,
        timeout=10,
        max_retries=RETRIES,
        http_client=_http_client(base_url),
    )
    with client, _explained(base_url, key_variable, ServerHistory()):
        names = [model.id for model in client.models.list()]
    if len(names) != 1:
        raise ModelError(
            f"The server at {without_secrets(base_url)} has {len(names)} models. "
            f"Name one of them: {', '.join(names[:10])}"
        )
    return names[0]


def _is_too_long(error: openai.APIStatusError) -> bool:
    named = isinstance(error, ContextOverflowError) or _TOO_LONG.search(error.message)
    return error.status_code == 413 or bool(named)


@contextmanager
def _explained(base_url: str, key_variable: str, history: ServerHistory) -> Iterator[None]:
    """Until a server has answered once, most failures mean a wrong address, name or key."""
    server = f"The model server at {without_secrets(base_url)}"
    kind = ServerFailedError if history.has_answered else ModelError
    try:
        yield
    except openai.APIConnectionError as error:
        raise kind(f"{server} does not answer. Start it, or correct the URL.") from error
    except openai.AuthenticationError as error:
        raise kind(f"{server} wants a valid key. Put it in {key_variable}.") from error
    except openai.APIStatusError as error:
        if _is_too_long(error):
            kind = PromptTooLongError
        elif isinstance(error, openai.RateLimitError | openai.InternalServerError):
            kind = ServerFailedError
        key = os.environ.get(key_variable)
        reason = error.message.replace(key, "[key]") if key else error.message
        raise kind(f"{server} refused the request: {reason[:300]}") from error
    except (openai.APIError, ValueError, TypeError, LookupError, AttributeError) as error:
        # The clients do not validate replies, so a wrong one fails wherever it is first used.
        raise kind(f"{server} sent a reply that is not in the OpenAI format.") from error
