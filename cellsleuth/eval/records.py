"""Reads the rows of a CSV, JSON, JSON Lines or Parquet file, here or on the hub."""

import csv
import io
import json
import re
from itertools import chain, islice
from pathlib import Path

from cellsleuth.errors import InputError
from cellsleuth.eval import hub
from cellsleuth.files import read_text, reading
from cellsleuth.readers.tables.delimited import TITLE_ROWS, find_header, split_rows

MAX_DATASET_MB = 200
MAX_RECORDS = 400_000

type Record = dict[str, str]

_HUB_NAME = re.compile(r"\w[\w-]*/[\w-]+")


def read_records(source: Path | str, wanted: tuple[str, ...]) -> list[Record]:
    """Rows with lower-case keys and text values. Some row must have one of the wanted keys."""
    try:
        rows = [row for path in _files(source) for row in _rows(path, wanted)]
    except (ValueError, RecursionError, csv.Error) as error:
        raise InputError(f"Cannot read {source}: {error}.") from None
    if len(rows) > MAX_RECORDS:
        raise InputError(f"{source} has more than the limit of {MAX_RECORDS:,} rows.")
    records = [
        {key.strip().casefold(): _text(value) for key, value in row.items() if value is not None}
        for row in rows
    ]
    if not any(key in record for record in records for key in wanted):
        raise InputError(
            f'{source} has no rows with a "{wanted[0]}" field. '
            "Use a .csv, .json, .jsonl or .parquet file."
        )
    return records


def _files(source: Path | str) -> list[Path]:
    """Only a name that says so goes to the hub, so that a mistyped path stays on this machine."""
    if isinstance(source, str) and source.startswith(hub.PREFIX):
        return hub.hub_files(source, MAX_DATASET_MB)
    if isinstance(source, str) and _HUB_NAME.fullmatch(source) and not Path(source).exists():
        raise InputError(
            f"There is no file {source}. For a dataset on the hub, write hf://datasets/{source}."
        )
    return [Path(source)]


def _text(value: object) -> str:
    # A table with gaps holds its whole numbers as 3.0.
    whole = isinstance(value, float) and value.is_integer()
    text = f"{value:.0f}" if whole else str(value).strip()
    # JSON can hold half of a surrogate pair, which no file or server takes.
    return text.encode(errors="replace").decode()


def _rows(path: Path, wanted: tuple[str, ...]) -> list[dict[str, object]]:
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        with reading(path):
            return _parquet_rows(path)
    text = read_text(path, MAX_DATASET_MB).strip()
    return _json_rows(text) if suffix in (".json", ".jsonl") else _csv_rows(text, wanted)


def _parquet_rows(path: Path) -> list[dict[str, object]]:
    import polars as pl

    from cellsleuth.readers.formats.parquet import UndecodedError, collect_apart, scan_parquet

    limit = MAX_DATASET_MB * 10**6
    too_large = f"it is larger than the limit of {MAX_DATASET_MB} MB, packed or unpacked"
    if path.stat().st_size > limit:
        raise ValueError(too_large)
    try:
        table = scan_parquet(path).head(MAX_RECORDS + 1)
        table = table.select(~pl.selectors.nested() & ~pl.selectors.binary())
        sizes = table.select(pl.selectors.string().str.len_bytes().cast(pl.Int64).sum())
        if sum(column.sum() for column in collect_apart(sizes)) > limit:
            raise ValueError(too_large)
        return list(collect_apart(table).to_dicts())
    except UndecodedError, pl.exceptions.PolarsError, pl.exceptions.PanicException:
        raise ValueError("it is damaged, or not a Parquet file") from None


def _json_rows(text: str) -> list[dict[str, object]]:
    if text.startswith("["):
        rows = json.loads(text)
    else:
        rows = []
        for number, line in enumerate(io.StringIO(text, newline=None), start=1):
            try:
                rows += [json.loads(line)] if line.strip() else []
            except json.JSONDecodeError as error:
                raise ValueError(f"line {number} is not JSON ({error.msg})") from None
    if not all(isinstance(row, dict) for row in rows):
        raise ValueError('each entry must be an object, such as {"question": "..."}')
    return list(rows)


def _csv_rows(text: str, wanted: tuple[str, ...]) -> list[dict[str, object]]:
    """The header is the first line that names a wanted column, under any usual separator."""
    csv.field_size_limit(MAX_DATASET_MB * 10**6)
    rest = io.StringIO(text, newline="")
    lines = list(islice(rest, TITLE_ROWS))

    def fit(names: list[str]) -> tuple[bool]:
        return (any(name.casefold() in wanted for name in names),)

    position, separator, names = find_header(lines, fit)
    if not any(fit(names)):
        return []
    header = [name.casefold() for name in names]
    # A lone name fits under every separator.
    separator = separator if len(names) > 1 else ","
    rows = split_rows(chain(lines[position + 1 :], rest), separator, strict=True)
    return [_by_name(header, row, wanted) for row in rows if "".join(row).strip()]


def _by_name(header: list[str], row: list[str], wanted: tuple[str, ...]) -> dict[str, object]:
    """A row may leave out its last values. Too few or too many come from other text."""
    if (len(row) == 1 and header[0] not in wanted) or "".join(row[len(header) :]).strip():
        raise ValueError(
            f'the row that starts "{row[0][:40]}" does not fit the {len(header)} columns. '
            "Remove it, or put its text in quotes"
        )
    return dict(zip(header, row, strict=False))
