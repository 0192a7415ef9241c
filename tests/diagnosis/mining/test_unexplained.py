import json

import pytest

from tests.support.own_causes import log


def diagnosed(cli, *arguments):
    return cli("diagnose", *arguments, "--mode", "rules", "--intent", "ignore C15")[1]


def drives(folder, *causes):
    paths = [folder / f"{seed}.csv" for seed in range(4)]
    for seed, path in enumerate(paths):
        log(path, causes * 2, seed)
    return paths


def test_the_lines_shown_for_a_shared_phenomenon_make_it_a_cause(cli, tmp_path):
    logs = drives(tmp_path, "backhaul_cap", "interference")
    assert "In 8 of 8 undetermined drops, the level at which" in diagnosed(cli, *logs)
    (shared,) = json.loads(diagnosed(cli, *logs, "--json"))["unexplained"]
    (profile := tmp_path / "own.toml").write_text(shared["profile"])
    after = json.loads(diagnosed(cli, *logs, "--json", "--profile", profile))
    assert {drop["cause"] for drop in after["drops"]} == {"unexplained_cap_mbps", "interference"}
    assert after["unexplained"] == []


@pytest.mark.parametrize("others", [(), ("interference",)])
def test_drops_that_share_only_a_low_rate_get_no_suggestion(cli, tmp_path, others):
    record = json.loads(diagnosed(cli, *drives(tmp_path, "nothing", *others), "--json"))
    assert sum(drop["cause"] == "undetermined" for drop in record["drops"]) == 8
    assert record["unexplained"] == []
