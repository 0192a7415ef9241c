"""Every cause, declared once. Prompts, option matching and explanations derive from this."""

from dataclasses import dataclass

from cellsleuth.causes import (
    capacity,
    coverage,
    fixes,
    mobility,
    neighbors,
    settings,
    signal,
    timeline,
)
from cellsleuth.causes.declare import Tool
from cellsleuth.errors import InputError

UNDETERMINED = "undetermined"

_THRESHOLD = r"^(?!.*inter.?freq)(?=.*(hand.?over.threshold|\ba3\b))"


@dataclass(frozen=True)
class Template:
    """The limit that learning may move, between the ends at which a cause holds most and least."""

    limit: str
    loose: float
    strict: float


@dataclass(frozen=True)
class Cause:
    code: str
    name: str
    title: str
    tool: Tool
    """The cause holds when this tool's limit is crossed."""
    effect: str
    """The first radio effect, a node of the causal graph."""
    wording: str
    """A pattern that finds the cause in an option's lower-cased text."""
    remedy: fixes.Remedy
    template: Template | None = None


CAUSES = (
    Cause(
        "C1",
        "excessive_downtilt",
        "excessive downtilt",
        coverage.downtilt_geometry,
        "phone outside the main lobe",
        r"^(?!.*(insufficient|too small|too little|too low)).*\b(down-?)?tilt",
        fixes.uptilt,
        Template("above_beam_deg", 0.1, 15),
    ),
    Cause(
        "C2",
        "overshooting",
        "overshooting",
        coverage.serving_distance,
        "high path loss",
        r"over[- ]?shoot|coverage distance|too far|distance.{0,40}(exceed|>|over|more than)",
        fixes.downtilt,
        Template("max_distance_m", 50, 15000),
    ),
    Cause(
        "C3",
        "better_neighbor",
        "a better neighbour",
        neighbors.neighbor_gain,
        "phone on the weaker link",
        r"neighbo.{0,40}\b(higher|better|more) (throughput|performance|rate|speed)"
        r"|\b(higher|better) (throughput|performance).{0,40}neighbo|better.?neighbo",
        fixes.advice(
            "Let PCI {pci} take over from {serving} sooner {where}, by its cell individual offset."
        ),
        Template("better_neighbor_gap_db", 15, 0),
    ),
    Cause(
        "C4",
        "overlapping_coverage",
        "overlapping coverage",
        neighbors.overlap_check,
        "co-channel interference",
        r"overlap\w*.coverage|coverage overlap|non.?co.?located",
        fixes.downtilt,
        Template("overlap_gap_db", 15, -5),
    ),
    Cause(
        "C5",
        "frequent_handovers",
        "frequent handovers",
        mobility.handover_count,
        "interruptions",
        r"(frequent|too many|excessive).hand.?o|ping.?pong|hand.?o\w+ (are |is )?too frequent",
        fixes.advice(
            "Lengthen the A3 time to trigger of {serving}, or make one cell dominant {where}."
        ),
        Template("frequent_handovers", 1, 12),
    ),
    Cause(
        "C6",
        "pci_mod30_conflict",
        "a PCI mod 30 conflict",
        neighbors.pci_mod30_check,
        "colliding reference signals",
        r"mod(ulo)?[- ]?30|pci ?% ?30|pci (conflict|collision)",
        fixes.free_pci,
        Template("mod30_gap_db", 20, -5),
    ),
    Cause(
        "C7",
        "high_speed",
        "high speed",
        mobility.speed_check,
        "Doppler spread",
        r"(vehicle|driving|car|ue|high).speed|speed (exceeds|above|over|is too high)|km/h|too fast",
        fixes.advice(
            "Repeat the test more slowly {where}, or enable additional DMRS on {serving}."
        ),
        Template("max_speed_kmh", 10, 400),
    ),
    Cause(
        "C8",
        "low_prb",
        "too few PRBs",
        capacity.prb_stats,
        "small share of the carrier",
        r"(\b|_)p?rbs?\b|resource blocks?|capacity (is )?insufficient|insufficient capacity",
        fixes.advice(
            "Check the load on {serving} at this hour, and move users off it or add capacity."
        ),
        Template("min_prb", 1000, 5),
    ),
    Cause(
        "C9",
        "weak_coverage",
        "weak coverage",
        signal.coverage_check,
        "low RSRP",
        r"^(?!.*tilt).*((weak|poor|insufficient|no).(coverage|signal)"
        r"|coverage (hole|gap)|low rsrp)",
        fixes.advice(
            "Add coverage {where}: inspect the power, tilt and azimuth of {serving}, or add a cell."
        ),
        Template("weak_rsrp_dbm", -80, -125),
    ),
    Cause(
        "C10",
        "missing_neighbor",
        "a missing neighbour relation",
        settings.neighbor_list_check,
        "phone stuck on the weaker cell",
        r"missing.neighbo|neighbo.{0,30}(missing|not (configured|defined))",
        fixes.add_neighbor,
        Template("stronger_db", 0, 15),
    ),
    Cause(
        "C11",
        "handover_threshold_high",
        "a high handover threshold",
        settings.late_handover_check,
        "phone stuck on the weaker cell",
        rf"{_THRESHOLD}(?!.*\blow)|late hand.?o",
        fixes.usual_a3_margin,
        Template("max_a3_margin_db", 1, 15),
    ),
    Cause(
        "C12",
        "handover_threshold_low",
        "a low handover threshold",
        settings.early_handover_check,
        "frequent handovers",
        rf"{_THRESHOLD}(?!.*\bhigh)",
        fixes.usual_a3_margin,
        Template("min_a3_margin_db", 8, 0),
    ),
    Cause(
        "C13",
        "inter_frequency_threshold",
        "an early change of frequency",
        settings.inter_frequency_check,
        "narrower carrier",
        r"inter.?freq|\ba[25]\b|^(?!.*(intra|\bhigh|\blow|\ba3\b)).*hand.?over.threshold",
        fixes.leave_later,
    ),
    Cause(
        "C14",
        "pdcch_congestion",
        "PDCCH congestion",
        capacity.cce_check,
        "fewer grants",
        r"pdcch|\bcce\b|control channel",
        fixes.more_pdcch,
        Template("max_cce_failure", 0.02, 0.95),
    ),
    Cause(
        "C15",
        "insufficient_traffic",
        "too little traffic",
        capacity.traffic_check,
        "fewer grants",
        r"\bserver\b|transport|backhaul|insufficient.(\w+ )?traffic",
        fixes.advice(
            "Check the test server, the application and the transport link of {serving}. The "
            "radio link is not the limit."
        ),
        Template("min_grant_share", 0.95, 0.05),
    ),
    Cause(
        "C16",
        "interference",
        "interference",
        signal.sinr_check,
        "low SINR",
        r"^(\W*(external|outside|unknown|strong|severe|co-?channel|radio) )*interference\W*$"
        r"|external interference|^low sinr\W*$",
        fixes.find_interferer,
        Template("low_sinr_db", 20, -10),
    ),
    Cause(
        "C17",
        "technology_fallback",
        "technology fallback",
        signal.technology_check,
        "narrower carrier",
        r"fall.?back|falls back|redirect",
        fixes.advice(
            "Find why the phone left the newer technology {where}: its coverage, a voice call, or"
            " the rules for returning to it from {serving}."
        ),
    ),
    Cause(
        "C18",
        "connection_loss",
        "a lost connection",
        timeline.connection_events,
        "interruptions",
        r"connection.(loss|lost|drop)|radio link failure|\brlf\b|(call|bearer) drop",
        fixes.advice(
            "Inspect the coverage and neighbour relations of {serving} and of any LTE anchor "
            "{where}."
        ),
    ),
    Cause(
        "C19",
        "handover_interruption",
        "a handover interruption",
        timeline.handover_timeline,
        "interruptions",
        r"hand.?over.interruption|anchor (hand.?over|change)",
        fixes.advice(
            "Check random access and data forwarding for the handover {where}, on {serving}."
        ),
    ),
)

BY_NAME = {cause.name: cause for cause in CAUSES}
BY_CODE = {cause.code: cause for cause in CAUSES}


def cause_named(label: str) -> str:
    name = label.casefold().replace(" ", "_")
    if name in (*BY_NAME, UNDETERMINED):
        return name
    if label.upper() in BY_CODE:
        return BY_CODE[label.upper()].name
    raise InputError(
        f'The label "{label[:80]}" is unknown. Use a code, or one of {", ".join(BY_NAME)}.'
    )
