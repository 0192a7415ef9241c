import numpy as np
import pytest

from cellsleuth.drive.drops import find_drops
from cellsleuth.drive.log import make_log
from cellsleuth.drive.lost_time.assessment import assess
from cellsleuth.drive.lost_time.target import with_derived_target
from cellsleuth.drive.scenario import Scenario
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


@pytest.fixture
def driven():
    """A drive of any length at 1 Hz, with the default target."""

    def run(mbps, **columns):
        columns |= {"throughput_mbps": mbps, "time_s": range(len(mbps))}
        log = make_log(**{name: np.array(values, float) for name, values in columns.items()})
        return with_derived_target(Scenario(log, (), np.nan))

    return run


@pytest.fixture
def lost(driven):
    """The assessment, and the seconds lost."""

    def run(mbps, **columns):
        scenario = driven(mbps, **columns)
        return assess(scenario), sum(drop.seconds for drop in find_drops(scenario))

    return run
