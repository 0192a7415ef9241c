"""A chat model on an OpenAI-compatible server that the user names."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import openai
from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from cellsleuth.errors import ModelError, PromptTooLongError

# Not OPENAI_API_KEY: a key for one service must not be sent to another.
KEY_VARIABLE = "CELLSLEUTH_API_KEY"
VOTER_KEY_VARIABLE = "CELLSLEUTH_VOTER_API_KEY"

_THIS_MACHINE = re.compile(r"(.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|::1?")
_TIMEOUT = openai.Timeout(600, connect=5)


class ServerChat(ChatOpenAI):
    key_variable: str = KEY_VARIABLE

    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        with _explained(str(self.openai_api_base), self.key_variable):
            result = super()._generate(*args, **kwargs)
            if not result.generations:
                raise ValueError("it has no choices")
        message = result.generations[0].message
        if isinstance(message.content, str):
            # JSON can hold half of a surrogate pair, which no file or later message takes.
            message.content = message.content.encode(errors="replace").decode()
        return result


def server_chat(
    base_url: str, model: str | None, retries: int = 1, voter: bool = False
) -> ServerChat:
    """Without a name, the server's only model is used.

    The client retries a lost connection, a timeout, a rate limit or a 5xx, with growing waits.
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
        max_retries=retries,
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
        max_retries=1,
        http_client=_http_client(base_url),
    )
    with client, _explained(base_url, key_variable):
        names = [model.id for model in client.models.list()]
    if len(names) != 1:
        raise ModelError(
            f"The server at {without_secrets(base_url)} has {len(names)} models. "
            f"Name one of them: {', '.join(names[:10])}"
        )
    return names[0]


@contextmanager
def _explained(base_url: str, key_variable: str) -> Iterator[None]:
    server = f"The model server at {without_secrets(base_url)}"
    try:
        yield
    except openai.APIConnectionError as error:
        raise ModelError(f"{server} does not answer. Start it, or correct the URL.") from error
    except openai.AuthenticationError as error:
        raise ModelError(f"{server} wants a valid key. Put it in {key_variable}.") from error
    except openai.APIStatusError as error:
        too_long = error.status_code == 400 and "context" in error.message
        kind = PromptTooLongError if too_long else ModelError
        key = os.environ.get(key_variable)
        reason = error.message.replace(key, "[key]") if key else error.message
        raise kind(f"{server} refused the request: {reason[:300]}") from error
    except (openai.APIError, ValueError, TypeError, LookupError, AttributeError) as error:
        # The clients do not validate replies, so a wrong one fails wherever it is first used.
        raise ModelError(f"{server} sent a reply that is not in the OpenAI format.") from error
