"""The server's limits on uploads, memory and queues, and the errors for passing them."""

from dataclasses import dataclass

from cellsleuth.errors import Argument, CellsleuthError, InputError

MB = 10**6
MAX_JSON_MB = 4
MAX_STALL_S = 20
MIN_UPLOAD_KB_PER_S = 10
_MAX_CHARACTERS = 1000


@dataclass(frozen=True)
class Capacity:
    upload_mb: int = 200
    scenarios: int = 200
    stored_mb: int = 1000
    workers: int = 8
    waiting: int = 64


class NotFoundError(InputError):
    """No scenario, chat or model has this name."""


class TooLargeError(InputError):
    """The input is over a size limit, so a retry will fail too."""


class BusyError(CellsleuthError):
    """A queue or the disk is full, so a later retry may succeed."""


def no_room(error: OSError) -> BusyError:
    return BusyError(
        f"The server cannot hold the input in its temporary folder: {error.strerror}. "
        "Try again later, or free some space there."
    )


def _as_field(argument: Argument) -> str:
    value = argument.value
    if isinstance(value, dict):
        value = " and ".join(f'{field}="{header}"' for field, header in value.items())
    return f"{argument.name} {value}".rstrip()


def worded(message: object) -> str:
    """A message may quote a client's text, which can be long or hold half a surrogate pair."""
    text = message.worded(_as_field) if isinstance(message, InputError) else str(message)
    return text[:_MAX_CHARACTERS].encode(errors="replace").decode()
