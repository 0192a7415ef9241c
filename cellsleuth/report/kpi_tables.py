"""A campaign's KPIs, laid out for a terminal, a page and a workbook."""

from cellsleuth.campaign.campaign import Campaign
from cellsleuth.diagnosis.record import Record
from cellsleuth.kpis import wording
from cellsleuth.kpis.measures import TEST_THROUGHPUT
from cellsleuth.kpis.summary import Kpis
from cellsleuth.kpis.wording import TextRows, figure, percent
from cellsleuth.report.names import flat, log_name

ALL = "All logs"


def kpi_text(campaign: Campaign) -> str:
    if (kpis := _shown(campaign)) is None:
        return ""
    by_log = wording.aligned(_by_log(campaign))
    return "\n".join([*wording.as_lines(kpis), *(["", "KPIs by log", *by_log] if by_log else [])])


def kpi_view(campaign: Campaign) -> Record | None:
    if (kpis := _shown(campaign)) is None:
        return None
    return {
        "heading": wording.heading(kpis),
        "statistics": wording.statistics(kpis),
        "facts": list(wording.facts(kpis).items()),
        "targets": wording.targets(kpis),
        "by_log": _by_log(campaign),
    }


def kpi_rows(campaign: Campaign, whole: str = ALL) -> tuple[list[Record], list[Record]]:
    """A row for each log, after one for all together. And the same for each target."""
    named = [(log_name(diagnosis), diagnosis.kpis) for diagnosis in campaign]
    if campaign.kpis and len(campaign) > 1:
        named.insert(0, (whole, campaign.kpis))
    records = [(name, kpis.as_record()) for name, kpis in named]
    targets = [{"log": name} | each for name, record in records for each in record.pop("targets")]
    rows = [{"log": name} | flat(record) for name, record in records]
    return [{k: v for k, v in row.items() if v is not None} for row in rows], targets


def _shown(campaign: Campaign) -> Kpis | None:
    """A question's ten seconds have no KPIs worth showing, unless a target asks for them."""
    kpis = campaign.kpis
    return kpis if kpis and (kpis.targets or not all(d.is_question for d in campaign)) else None


def _by_log(campaign: Campaign) -> TextRows:
    judged = bool(campaign.kpis and campaign.kpis.targets)
    header = ["", "km", "Mbps", "P5 Mbps", "RSRP", "SINR", "At target", "Lost (s)"]
    rows = [[log_name(d), *_key_figures(d.kpis)] for d in campaign] if len(campaign) > 1 else []
    return [[*header, *["Targets met"] * judged], *rows]


def _key_figures(kpis: Kpis) -> list[str]:
    rate, rsrp, sinr = map(kpis.measures.get, (TEST_THROUGHPUT, "rsrp_dbm", "sinr_db"))
    figures = kpis.distance_km, rate and rate.mean, rate and rate.p5, rsrp and rsrp.mean
    met = sum(each.result == "pass" for each in kpis.targets)
    return [
        *("" if value is None else figure(value) for value in (*figures, sinr and sinr.mean)),
        "" if kpis.share_at_target is None else percent(kpis.share_at_target),
        f"{kpis.seconds_lost:.1f}",
        *([f"{met} of {len(kpis.targets)}"] if kpis.targets else []),
    ]
