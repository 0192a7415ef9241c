from dataclasses import replace

from cellsleuth.diagnosis.profiles.intent import with_intent
from cellsleuth.diagnosis.profiles.profile import default_profile, load_profile
from cellsleuth.runs.provenance import is_default, profile_id


def test_a_profile_is_known_by_its_values_and_not_its_layout(tmp_path):
    def stated(text):
        (tmp_path / "p.toml").write_text(f"version = 1\n{text}")
        return profile_id(load_profile(tmp_path / "p.toml"))

    plain = stated('ignore = ["high_speed", "low_prb"]\n[limits]\nmin_prb = 60')
    assert plain == stated("limits.min_prb = 60.0  # 40 MHz\nignore = ['low_prb', 'high_speed']")
    assert plain != stated('ignore = ["high_speed", "low_prb"]\n[limits]\nmin_prb = 60.0000001')
    assert is_default(stated("# Nothing is changed."))
    assert not is_default(plain)


def test_each_part_of_a_profile_counts():
    intents = "target 300 Mbps", "ignore speed", "check C8 first", "speed limit 40 km/h", None
    profiles = [with_intent(default_profile(), intent) for intent in intents]
    profiles += [replace(default_profile(), **{part: {}}) for part in ("cases", "outcomes")]
    assert len(set(map(profile_id, profiles))) == len(profiles)
