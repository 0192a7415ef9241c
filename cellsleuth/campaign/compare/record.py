"""The record of a comparison, which `compare --json` prints. docs/campaign.md has each key."""

from collections.abc import Sequence
from dataclasses import asdict

from cellsleuth.campaign.campaign import Campaign
from cellsleuth.campaign.compare.comparison import Comparison
from cellsleuth.campaign.compare.shared_road import SharedRoad
from cellsleuth.campaign.compare.status import ComparedPlace, Showing
from cellsleuth.campaign.record import SCHEMA, Skipped
from cellsleuth.campaign.spots import costliest
from cellsleuth.diagnosis.record import Record, drop_record, log_record, or_null


def comparison_record(comparison: Comparison, skipped: Sequence[Skipped] = ()) -> Record:
    numbers = {hit.verdict.drop: number for number, hit in enumerate(comparison.before.hits)}

    def with_drop(each: ComparedPlace) -> Record:
        hits = each.before.hits
        return place_record(each) | {
            "drop": numbers[costliest(hits).verdict.drop] if hits else None
        }

    return {
        "schema": SCHEMA,
        "threshold_mbps": comparison.threshold_mbps,
        "notes": comparison.notes,
        "skipped": [asdict(entry) for entry in skipped],
        "differs": comparison.differs,
        "before": _set(comparison.before),
        "after": _set(comparison.after),
        "shared_road": comparison.shared_road and _shared(comparison.shared_road),
        "places": list(map(with_drop, comparison.places)),
        "minor_places": list(map(with_drop, comparison.minor_places)),
    }


def place_record(each: ComparedPlace) -> Record:
    return {
        "name": each.name,
        "place": each.place and dict(zip(("latitude", "longitude"), each.place, strict=True)),
        "status": each.status,
        "within_noise": each.within_noise,
        "reason": each.reason,
        "action": each.action,
        "before": _showing(each.before),
        "after": _showing(each.after),
    }


def _set(campaign: Campaign) -> Record:
    kpis = campaign.kpis
    assert kpis
    return {
        "seconds_lost": kpis.seconds_lost,
        "kpis": kpis.as_record(),
        "logs": [log_record(diagnosis) for diagnosis in campaign],
        "drops": [{"log": hit.log} | drop_record(hit.verdict) for hit in campaign.hits],
    }


def _shared(road: SharedRoad) -> Record:
    differences = road.differences.items()
    return {
        "km": road.km,
        "seconds_lost": dict(zip(("before", "after"), road.seconds_lost, strict=True)),
        **{name: asdict(each) | {"within_noise": each.within_noise} for name, each in differences},
    }


def _showing(showing: Showing) -> Record:
    figures = "seconds_lost", "mean_mbps", "rsrp_dbm", "sinr_db"
    return {
        "passes": showing.passes,
        "failed_passes": showing.failed_passes,
        "cause": showing.cause,
        **{name: or_null(round(getattr(showing, name), 2)) for name in figures},
    }
