"""A campaign's KPIs, laid out for a terminal, a page and a workbook."""

from cellsleuth.campaign.campaign import Campaign
from cellsleuth.diagnosis.record import Record
from cellsleuth.kpis import wording
from cellsleuth.kpis.measures import TEST_THROUGHPUT
from cellsleuth.kpis.summary import Kpis
from cellsleuth.kpis.wording import TextRows, figure, percent
from cellsleuth.report.names import flat, log_name


def kpi_text(campaign: Campaign) -> str:
    parts = []
    for kpis in _shown(campaign):
        by_log = wording.aligned(_by_log(campaign, kpis))
        parts += [wording.as_lines(kpis), ["KPIs by log", *by_log] if by_log else []]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def kpi_views(campaign: Campaign) -> list[Record]:
    return [
        {
            "heading": wording.heading(kpis),
            "statistics": wording.statistics(kpis),
            "facts": list(wording.facts(kpis).items()),
            "targets": wording.targets(kpis),
            "by_log": _by_log(campaign, kpis),
        }
        for kpis in _shown(campaign)
    ]


def kpi_rows(campaign: Campaign) -> tuple[list[Record], list[Record]]:
    """A row for each log, after one for all of a direction. And the same for each target."""
    together = campaign.kpis_by_direction.values() if len(campaign) > 1 else ()
    records = [
        *(
            ("All " + "uplink " * (k.direction == "uplink") + "logs", k.as_record())
            for k in together
        ),
        *((log_name(diagnosis), diagnosis.kpis.as_record()) for diagnosis in campaign),
    ]
    targets = [{"log": name} | each for name, record in records for each in record.pop("targets")]
    rows = [{"log": name} | flat(record) for name, record in records]
    return [{k: v for k, v in row.items() if v is not None} for row in rows], targets


def _shown(campaign: Campaign) -> list[Kpis]:
    """A question's ten seconds have no KPIs worth showing, unless a target asks for them."""
    if all(each.is_question and not each.kpi_settings.targets for each in campaign):
        return []
    return list(campaign.kpis_by_direction.values())


def _by_log(campaign: Campaign, together: Kpis) -> TextRows:
    header = ["", "km", "Mbps", "P5 Mbps", "RSRP", "SINR", "At target", "Lost (s)"]
    own = [each for each in campaign if each.source.direction == together.direction]
    rows = [[log_name(each), *_key_figures(each.kpis)] for each in own] if len(own) > 1 else []
    return [[*header, *["Targets met"] * bool(together.targets)], *rows]


def _key_figures(kpis: Kpis) -> list[str]:
    rate, rsrp, sinr = map(kpis.measures.get, (TEST_THROUGHPUT, "rsrp_dbm", "sinr_db"))
    rates = (rate.mean, rate.p5) if rate else (None, None)
    figures = kpis.distance_km, *rates, *(each.mean if each else None for each in (rsrp, sinr))
    met = sum(each.result == "pass" for each in kpis.targets)
    return [
        *("" if value is None else figure(value) for value in figures),
        "" if kpis.share_at_target is None else percent(kpis.share_at_target),
        f"{kpis.seconds_lost:.1f}",
        *([f"{met} of {len(kpis.targets)}"] if kpis.targets else []),
    ]
