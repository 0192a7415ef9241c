"""A model on disk: a Hugging Face folder, or a PEFT adapter and the base that it names."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cellsleuth.agent.template import TOOL_TEMPLATE
from cellsleuth.errors import CellsleuthError, ModelError

SHIPPED_ADAPTER = Path(__file__).with_name("adapter")
CARD = "cellsleuth.json"
CARD_VERSION = 1

_REQUIRED = "config.json", "tokenizer.json", "tokenizer_config.json"
_OPTIONAL = "generation_config.json", "chat_template.jinja", "model.safetensors.index.json"
_FIRST_RUN = "The first run needs huggingface.co. Check the connection, or use --mode rules."


@dataclass(frozen=True)
class Checkpoint:
    base: Path
    adapter: Path | None = None

    def file(self, name: str) -> Path:
        """The adapter's copy of a file, if it has one, else the base's."""
        own = self.adapter and self.adapter / name
        return own if own and own.exists() else self.base / name

    def settings(self, name: str) -> dict[str, Any]:
        return _json(self.file(name))

    @property
    def weight_files(self) -> list[Path]:
        shards = self.settings("model.safetensors.index.json").get("weight_map", {}).values()
        return [self.base / name for name in sorted(set(shards)) or ["model.safetensors"]]

    @property
    def missing_files(self) -> list[str]:
        needed = [*map(self.file, _REQUIRED), *self.weight_files]
        return [path.name for path in needed if not path.exists()]

    @property
    def chat_template(self) -> str:
        path = self.file("chat_template.jinja")
        stated = self.settings("tokenizer_config.json").get("chat_template")
        template = path.read_text(encoding="utf-8") if path.exists() else stated
        if not isinstance(template, str):
            raise ModelError(f"{self.base} has no chat template. Use an instruction-tuned model.")
        # A ChatML model whose own template would drop tool calls.
        return TOOL_TEMPLATE if "<|im_start|>" in template and "tool" not in template else template

    @property
    def trained_causes(self) -> frozenset[str] | None:
        """None for a general model, which may be asked about any cause."""
        card = self.settings(CARD)
        if card and card.get("version") != CARD_VERSION:
            raise ModelError(
                f"{self.file(CARD)} is not version {CARD_VERSION}. Upgrade cellsleuth."
            )
        return frozenset(card["causes"]) if card else None

    @property
    def can_chat(self) -> bool:
        card = self.settings(CARD)
        return not card or any("chat" in done["traces"] for done in card.get("rounds", ()))


def open_checkpoint(folder: Path) -> Checkpoint:
    if not folder.is_dir():
        raise ModelError(
            f"The model folder {folder} does not exist. For a model on a server, add --base-url."
        )
    if adapter := _json(folder / "adapter_config.json"):
        base = base_folder(adapter["base_model_name_or_path"], adapter.get("revision"))
        checkpoint = Checkpoint(base, folder)
    else:
        checkpoint = Checkpoint(folder)
    if missing := checkpoint.missing_files:
        raise ModelError(f"{checkpoint.base} is not a model folder: it has no {missing[0]}.")
    return checkpoint


def base_folder(name: str, revision: str | None, remedy: str = _FIRST_RUN) -> Path:
    """A local folder, or a hub model. Once that is cached, no connection is made."""
    if Path(name).is_dir():
        return Path(name)
    import huggingface_hub as hub

    with downloading(f"the base model {name}", ModelError, remedy):
        config = hub.try_to_load_from_cache(name, "config.json", revision=revision)
        if isinstance(config, str) and not Checkpoint(Path(config).parent).missing_files:
            return Path(config).parent
        folder = [download(name, file, revision).parent for file in _REQUIRED][-1]
        for file in hub.list_repo_files(name, revision=revision):
            if file in _OPTIONAL:
                download(name, file, revision)
        # The weights come last, so a model that has them is whole.
        for path in Checkpoint(folder).weight_files:
            download(name, path.name, revision)
    return folder


@contextmanager
def downloading(what: str, failure: type[CellsleuthError], remedy: str) -> Iterator[None]:
    """Around every request to the hub. `remedy` is for a failure that is not the disk's."""
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        yield
    except CellsleuthError:
        raise
    except Exception as error:  # The hub client lets its HTTP library's errors through.
        if isinstance(error, OSError) and error.errno:
            raise failure(
                f"Cannot store {what} in {constants.HF_HUB_CACHE}: {error.strerror}. "
                "Set HF_HUB_CACHE to a writable folder with free space."
            ) from error
        raise failure(f"Cannot download {what} ({type(error).__name__}). {remedy}") from error


def download(repository: str, file: str, revision: str | None, kind: str = "model") -> Path:
    """On this thread. With the hub client's pool of threads, Ctrl-C would wait for the end."""
    import huggingface_hub as hub

    # A download retries noisily for half a minute, so first ask once if the hub is there.
    url = hub.hf_hub_url(repository, file, repo_type=kind, revision=revision)
    etag = hub.get_hf_file_metadata(url, timeout=30).etag
    path = Path(hub.hf_hub_download(repository, file, repo_type=kind, revision=revision))
    # The client neither resumes nor removes what a killed download left.
    for part in path.parents[file.count("/") + 2].glob(f"blobs/{etag}*.incomplete"):
        with suppress(OSError):
            part.unlink()
    return path


def _json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (ValueError, TypeError) as error:
        raise ModelError(f"{path} is not a JSON object: {error}") from error
