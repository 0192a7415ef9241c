import pytest

from tests.support.logs import diagnose, spans, write


@pytest.fixture
def diagnosed(tmp_path):
    return lambda table, **reading: diagnose(write(tmp_path / "log.csv", table), **reading)


@pytest.fixture
def found(diagnosed):
    """The first and last second of each drop, and of each pause after its kind."""

    def run(table, **reading):
        diagnosis = diagnosed(table, **reading)
        pauses = [(pause.kind, *spans([pause])[0]) for pause in diagnosis.pauses]
        return spans(verdict.drop for verdict in diagnosis.drops), pauses

    return run
