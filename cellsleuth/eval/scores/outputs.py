"""Makes every result file from a folder's stored cases."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby

from pydantic_core import to_jsonable_python

from cellsleuth.eval.answers.folder import Folder
from cellsleuth.eval.answers.stored import Effort
from cellsleuth.eval.dataset import Item
from cellsleuth.eval.scores.metrics import Results, compare, score
from cellsleuth.eval.scores.page import as_html
from cellsleuth.eval.scores.tables import as_text, summary_tables
from cellsleuth.files import as_csv, as_excel_csv, write_listed

METRICS_VERSION = 2
SUBMITTED_ANSWERS = 4

_COLUMNS = (
    *("id", "mode", "label", "first_label", "cause", "decided_by", "row", "model", "sample"),
    *("answer", "reflected_label", "first_cause", "confidence", "error", "seconds"),
    *Effort.model_fields,
)


def write_outputs(folder: Folder, items: Sequence[Item], overwrite: bool = False) -> str:
    """Returns the summary for the terminal."""
    place = {item.id: index for index, item in enumerate(items)}
    cases = sorted(folder.cases.entries.values(), key=lambda case: (place[case.id], case.sample))
    segments = {item.id: item.segment for item in items}
    rows = [
        Results(row, [case for case in cases if case.row == row.name], segments)
        for row in folder.run.rows
    ]
    rows = [results for results in rows if results.cases]
    scores = list(map(score, rows))
    comparisons = [found for pair in combinations(rows, 2) if (found := compare(*pair))]
    tables = summary_tables(scores, comparisons)

    records = (dict(r.row) | dict(case) | dict(case.effort) for r in rows for case in r.cases)
    predictions = ([record[column] for column in _COLUMNS] for record in records)
    metrics = {"version": METRICS_VERSION, "rows": scores, "comparisons": comparisons}
    files = {
        "predictions.csv": as_excel_csv([_COLUMNS, *predictions]),
        "metrics.json": json.dumps(to_jsonable_python(metrics), indent=2),
        "report.html": as_html(tables, rows, scores),
    }
    answered = [results for results in rows if not all(case.error for case in results.cases)]
    for results, name in zip(answered, _file_names(answered), strict=True):
        files[f"submissions/{name}"] = as_csv([("ID", "Target"), *_submission(results)])
    write_listed(folder.path, files, overwrite)
    return "\n\n".join(map(as_text, tables))


def _file_names(rows: Sequence[Results]) -> Iterator[str]:
    """Safe on every system, and distinct even where it ignores case."""
    taken: set[str] = set()
    for results in rows:
        name = re.sub(r"[^a-z0-9]+", "-", results.row.name.lower())[-80:].strip("-") or "row"
        while name in taken:
            name += "_"
        taken.add(name)
        yield f"{name}.csv"


def _submission(results: Results) -> Iterator[tuple[str, str]]:
    """The final answers under the dataset's own labels. Samples repeat to fill the four lines."""
    for id_, cases in groupby(results.cases, lambda case: case.id):
        labels = [c.offers[c.label].dataset_label if c.label else "" for c in cases if not c.error]
        for line in range(SUBMITTED_ANSWERS):
            yield f"{id_}_{line + 1}", labels[line % len(labels)] if labels else ""
