"""Downloads the files of a dataset that the user names as hf://datasets/OWNER/NAME."""

import re
from collections.abc import Iterable
from pathlib import Path

from cellsleuth.errors import InputError

PREFIX = "hf://"

_NAME = re.compile(r"hf://datasets/([\w.-]+/[\w.-]+)(?:@([^/]+))?(?:/(.*))?")
_DATA = re.compile(r"(.+?)(?:-\d+-of-\d+(?:-\w+)?)?\.(parquet|jsonl|json|csv)", re.I)
_TEST = re.compile(r"(?<![a-z])test(?![a-z])", re.I)


def hub_files(name: str, limit_mb: int) -> list[Path]:
    parts = _NAME.fullmatch(name)
    if not parts:
        raise InputError(f"{name} is not of the form hf://datasets/OWNER/NAME[@REVISION][/PATH].")
    repository, revision, within = parts.groups()
    import huggingface_hub as hub

    from cellsleuth.agent.checkpoint import download, downloading

    remedy = (
        "Check the name and the connection. "
        "For a gated or private dataset, accept its terms and set HF_TOKEN."
    )
    with downloading(name, InputError, remedy):
        info = hub.dataset_info(repository, revision=revision, files_metadata=True, timeout=30)
        sizes = {file.rfilename: file.size or 0 for file in info.siblings or []}
        chosen = _one_table(name, sizes, (within or "").strip("/"))
        if sum(sizes[file] for file in chosen) > limit_mb * 10**6:
            raise InputError(f"{name} is larger than the limit of {limit_mb} MB.")
        return [download(repository, file, info.sha, "dataset") for file in chosen]


def _one_table(name: str, files: Iterable[str], within: str) -> list[str]:
    """The only table under a path, or else its only test split. A table may be in shards."""
    tables: dict[str, list[str]] = {}
    for file in sorted(files):
        table = _DATA.fullmatch(file)
        if table and (within in ("", file, table[1]) or file.startswith(f"{within}/")):
            tables.setdefault(f"{table[1]}.{table[2]}", []).append(file)
    for found in (list(tables), list(filter(_TEST.search, tables))):
        if len(found) == 1:
            return tables[found[0]]
    if not tables:
        raise InputError(f"{name} has no CSV, JSON, JSON Lines or Parquet file.")
    paths = [
        shards[0] if len(shards) == 1 else table.rpartition(".")[0]
        for table, shards in tables.items()
    ]
    raise InputError(
        f"{name} has {len(tables)} tables. Add one to the name: {', '.join(paths[:10])}"
    )
