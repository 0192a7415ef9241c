import json
import re

import pytest

import cellsleuth
from cellsleuth import InputError
from cellsleuth.report.document import as_json
from tests.support.questions import OPTIONS, check, during, question, verdict

CLEAN = question(prb=during(200.25, 90.5))


def result(source):
    return json.loads(as_json([cellsleuth.diagnose(source, mode="rules")]))["drops"]


def tables(change):
    return lambda text: "\n".join(change(x) if "|" in x else x for x in text.splitlines())


def swapped(text):
    prose, rest = text.split("Drive:")
    drive, cells = rest.split("Cells:")
    return f"{cells}\n{drive}\n{prose}"


def rows_reversed(text):
    lines = text.splitlines()
    first = next(i for i, line in enumerate(lines) if line.startswith("2026"))
    lines[first : first + 10] = reversed(lines[first : first + 10])
    return "\n".join(lines)


SPELLINGS = {
    "tables first": swapped,
    "columns reversed": tables(lambda line: "|".join(reversed(line.split("|")))),
    "rows reversed": rows_reversed,
    "tabs": tables(lambda line: line.replace("|", "\t")),
    "commas": tables(lambda line: line.replace("|", ", ")),
    "decimal commas": tables(lambda line: line.replace("|", ";").replace(".", ",")),
    "quoted": tables(lambda line: ",".join(f'"{cell}"' for cell in line.split("|"))),
    "markdown": tables(lambda line: f"| {line.replace('|', ' | ')} |\n|---|:--:|"),
    "upper case": str.upper,
    "empty lines": lambda text: text.replace("\n", "\r\n\r\n"),
    "unknown column": tables(lambda line: f"{line}|note"),
    "day first": lambda text: text.replace("2026-03-14", "14/03/2026"),
    "month name": lambda text: text.replace("2026-03-14", "Mar 14 2026"),
    "kbps": lambda text: re.sub(r"\|([39]00)\|", r"|\g<1>000|", text).replace("(Mbps)", "[kbps]"),
    "target in Gbps": lambda text: text.replace("600 Mbps", "0.6Gbps"),
    "wrapped in capitals": lambda text: text.replace("coverage.", "coverage and low\nSINR."),
    "numbered notes": lambda text: (
        text + "Given:\n" + "".join(f"{n}. A note.\n" for n in range(12))
    ),
    "brackets": lambda text: re.sub(r"(C\d):", r"- (\1)", text),
    "wrapped option": lambda text: text.replace("Mean RBs are", "Mean\nscheduled RBs are"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_question_as_users_type_it_gives_the_clean_result(spelling):
    assert result(SPELLINGS[spelling](CLEAN)) == result(CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_editors_save_it_gives_the_clean_result(tmp_path, encoding):
    path = tmp_path / "café 7.txt"
    path.write_text(f"Route près du café\n{CLEAN}", encoding=encoding)
    assert result(path) == result(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("What is the capital\nof France?", "No drive-test table"),
        (question(mbps=None), r'no "DL Throughput \(Mbps\)" column'),
        (CLEAN.replace("Throughput (", "Thruput ("), 'Closest: "Thruput'),
        (question(time=None), 'no "Time" column'),
        (question(mbps="-"), "no values"),
        (question(cells={"pci": None}), 'cell table has no "PCI"'),
        (question(speed=during(20, "fast")), r'Line 17: "fast" under "Speed \(km/h\)"'),
        (question(speed="inf"), "not a number"),
        (question(lat=95), "outside -90 to 90"),
        (question(cells={"beam": "WIDE"}), "neither DEFAULT"),
        (CLEAN.replace("|20|", "|", 1), "Line 14 has 10 values"),
        (CLEAN.replace("Speed (km/h)", "Speed"), '"Speed" has no known unit'),
        (CLEAN.replace("2026-03-14", "03/04/2026"), "day first or month first"),
        (CLEAN.replace("below 600 Mbps", "low"), "no throughput target"),
        (CLEAN + "It is under 100 Mbps.", "two throughput targets"),
        (CLEAN.replace("C2:", "C1:"), "Two options are labelled C1"),
        (CLEAN.replace("Serving SINR (dB)", "RSRP"), "mean the same"),
        (CLEAN + "\n" * 2_000_000, "limit of 2 MB"),
        (CLEAN + "|a" * 600, "at most 500 columns"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_question_is_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        cellsleuth.load(text)


def test_the_stated_target_holds_unless_no_sample_is_under_it():
    held, met = (cellsleuth.load(CLEAN.replace("600 M", f"{mbps} M")) for mbps in (550, 250))
    assert (held.threshold_mbps, held.notes) == (550, ())
    assert met.threshold_mbps > met.source.mean_mbps
    assert "No sample is under 250 Mbps" in met.notes[0]


def test_a_given_target_serves_only_where_the_question_states_none():
    assert cellsleuth.load(CLEAN, threshold_mbps=500).threshold_mbps == 600
    unstated = CLEAN.replace("below 600 Mbps", "low")
    assert cellsleuth.load(unstated, threshold_mbps=500).threshold_mbps == 500


def test_low_samples_that_are_not_adjacent_are_one_drop():
    drop = verdict(question(mbps=during(900, 300, 900, 900, 200))).drop
    assert (drop.start.second, drop.end.second, drop.mean_mbps) == (3, 6, 250)


@pytest.mark.parametrize(
    ("usual", "stated", "cause", "limit"),
    [
        ("1 km", "1.5km", "overshooting", 1500),
        ("1 km", "1,200 metres", "overshooting", 1200),
        ("40 km/h", "25 km/h", "high_speed", 25),
        ("40 km/h", "10 m/s", "high_speed", 36),
        ("40 km/h", "80 kilometers per hour", "high_speed", 80),
        ("are under 160", "do not reach 260", "low_prb", 260),
        ("handovers.", "handovers (more than 5).", "frequent_handovers", 6),
        ("under 160", "below 120", "low_prb", 120),
    ],
)
def test_limits_that_the_question_states_are_used(usual, stated, cause, limit):
    assert check(question(OPTIONS.replace(usual, stated)), cause).result.limit == limit


def test_antenna_codes_that_the_question_defines_are_used():
    given = "255 means 9 degrees.\nFor Default to SCENARIO_3 the beamwidth is 8 degrees.\n"
    cell = cellsleuth.load(question(cells={"digital": 255}) + given).cells[0]
    assert (cell.downtilt_deg, cell.vertical_beamwidth_deg) == (11, 8)
