from dataclasses import replace

import pytest

from cellsleuth.diagnosis.profiles.intent import with_intent
from cellsleuth.diagnosis.profiles.profile import default_profile, load_profile, prior_profile
from cellsleuth.diagnosis.profiles.writing import as_toml
from tests.diagnosis.test_learn import names, write_cases

BY_HAND = """\
# The ring road, agreed with planning.
version = 1
target_mbps   = 300.0   # from the contract
order = [
    # Lorries set the pace here.
    "high_speed",  # see the speed survey
    'low_prb',
    # Nothing else is settled.
]
ignore = [
    'overshooting',  # rural sites
]

[limits]   # surveyed in May
# Too low, we think.
max_speed_kmh = 40  # km/h
max_distance_m = 1_234.5678

# Counts follow.
[cases]
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_adding_cases_keeps_each_comment_and_each_line_whose_value_stays(cli, tmp_path, newline):
    path = tmp_path / "p.toml"
    path.write_text(BY_HAND, newline=newline)
    cases = write_cases(tmp_path / "d.json", *[(70, 90, "B"), (130, 90, "A")] * 4)
    for _ in range(2):
        assert cli("learn", cases, "--profile", path, "--out", path)[0] == 0
    lines, profile = path.read_bytes().decode().split(newline), load_profile(path)
    speed = profile.limits.values["max_speed_kmh"]
    assert 70 <= speed < 130
    assert profile.cases == {"high_speed": 8, "low_prb": 8}
    assert lines[lines.index("# Too low, we think.") + 1] == f"max_speed_kmh = {speed:g}  # km/h"
    assert lines[lines.index("# Counts follow.") + 1] == "[cases]"
    changed = [line for line in BY_HAND.splitlines() if line not in lines]
    assert [line.split()[0] for line in changed] == ['"high_speed",', "'low_prb',", "max_speed_kmh"]
    (noted,) = [line for line in lines if line.endswith("# see the speed survey")]
    assert noted.startswith('    "high_speed",')
    assert noted.count("with probability") == 1


def test_comments_move_with_their_cause_when_the_order_changes():
    profile = with_intent(prior_profile(), "check prbs first")
    lines = as_toml(profile, BY_HAND).splitlines()
    assert names(profile)[0] in lines[lines.index("order = [") + 1]
    below = lines[lines.index("    # Lorries set the pace here.") + 1]
    assert below.startswith('    "high_speed",')
    assert below.endswith("# see the speed survey")


@pytest.mark.parametrize(
    "earlier",
    [
        "version = 1",
        BY_HAND,
        'version = 1\norder = ["low_prb", "high_speed"] # ours\nlimits.min_prb = 3\n',
        "version = 1\nlimits = {min_prb = 3}\ncases = {}\noverruled = {}\noutcomes = {}\n",
        "version = 1\n[outcomes.low_prb]\n[limits]\n[outcomes.high_speed]\n[overruled.low_prb]\n",
    ],
)
def test_a_profile_reads_back_the_same_whatever_the_layout_it_was_written_into(tmp_path, earlier):
    profile = with_intent(default_profile(), "target 12.5 Mbps, ignore C2, speed limit 50 km/h")
    text = as_toml(profile, earlier)
    (tmp_path / "p.toml").write_text(text)
    assert load_profile(tmp_path / "p.toml", prior_profile()) == replace(profile, notes=())
    assert as_toml(profile, text) == text
