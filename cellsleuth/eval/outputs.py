"""Writes the files that are made from a folder's cases."""

from collections.abc import Sequence

from cellsleuth.eval.case import Case, Effort
from cellsleuth.eval.dataset import Item
from cellsleuth.eval.folder import Folder
from cellsleuth.files import write_csv

_COLUMNS = (
    *("id", "mode", "label", "first_label", "cause", "decided_by", "row", "model", "sample"),
    *("answer", "reflected_label", "first_cause", "confidence", "error", "seconds"),
    *Effort.model_fields,
)


def ordered(folder: Folder, items: Sequence[Item]) -> dict[str, list[Case]]:
    place = {item.id: index for index, item in enumerate(items)}
    cases = sorted(folder.cases.values(), key=lambda case: (place[case.id], case.sample))
    return {row.name: [c for c in cases if c.row == row.name] for row in folder.run.rows}


def write_outputs(folder: Folder, items: Sequence[Item]) -> str:
    cases = ordered(folder, items)
    records = (dict(r) | dict(c) | dict(c.effort) for r in folder.run.rows for c in cases[r.name])
    table = ([record[column] for column in _COLUMNS] for record in records)
    write_csv(folder.path / "predictions.csv", [_COLUMNS, *table])
    return "\n".join(
        f"{r.name}: {sum(bool(c.answer) and c.answer == (c.label if r.mode == 'rules' else c.first_label) for c in cases[r.name])}"  # noqa: E501
        f"/{len(cases[r.name])}, {sum(bool(c.error) for c in cases[r.name])} errors"
        for r in folder.run.rows
    )
