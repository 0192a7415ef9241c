import pytest

import cellsleuth
from tests.support.logs import START, over, rows, write

HANDOVERS_S = [10, 27, 45]


def events(tmp_path, spell, zone=""):
    """The seconds into the log at which its signalled handovers fall, and the notes."""
    times = [f"{START}{second:02}{zone}" for second in range(60)]
    log = write(tmp_path / "log.csv", rows(Time=times, PCI=over(100, s10_27=200, s45_60=300)))
    table = [["Time", "Event"], *([spell(second), "Handover Complete"] for second in HANDOVERS_S)]
    scenario = cellsleuth.load(log, signaling=write(tmp_path / "events.csv", table))
    start_s = scenario.log.time_s[0]
    return [event.time_s - start_s for event in scenario.events or ()], " ".join(scenario.notes)


@pytest.mark.parametrize(
    ("spell", "zone", "moved"),
    [
        (lambda s: f"2026-03-14T07:30:{s}Z", "+02:00", "+2 h"),
        (lambda s: 1_773_473_400 + s, "+02:00", "+2 h"),
        (lambda s: f"2026-03-14 15:00:{s}", "", "-5.5 h"),
        (lambda s: f"2026-03-13 23:30:{s}", "", "+10 h"),
        (lambda s: f"08:30:{s}", "", "+1 h"),
    ],
    ids=["stated", "unix", "unstated", "day before", "no date"],
)
def test_signalling_in_another_zone_is_moved_to_the_logs_clock(tmp_path, spell, zone, moved):
    seconds, notes = events(tmp_path, spell, zone)
    assert seconds == HANDOVERS_S
    assert f"moved by {moved}" in notes


def test_signalling_on_the_logs_clock_stays(tmp_path):
    assert events(tmp_path, lambda s: f"{START}{s}") == (HANDOVERS_S, "")


def test_signalling_of_another_drive_is_not_used(tmp_path):
    seconds, notes = events(tmp_path, lambda s: f"2026-03-14 13:07:{s}")
    assert seconds == []
    assert "events.csv is not used" in notes
