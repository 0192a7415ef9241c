"""Every cause, declared once. Prompts, option matching and explanations derive from this."""

from dataclasses import dataclass

from cellsleuth.tools import capacity, coverage, mobility, neighbors
from cellsleuth.tools.declare import Tool

UNDETERMINED = "undetermined"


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


CAUSES = (
    Cause(
        "C1",
        "excessive_downtilt",
        "excessive downtilt",
        coverage.downtilt_geometry,
        "phone outside the main lobe",
        r"^(?!.*(insufficient|too small|too little|too low)).*\b(down-?)?tilt",
    ),
    Cause(
        "C2",
        "overshooting",
        "overshooting",
        coverage.serving_distance,
        "high path loss",
        r"over[- ]?shoot|coverage distance|too far|distance.{0,40}(exceed|>|over|more than)",
    ),
    Cause(
        "C3",
        "better_neighbor",
        "a better neighbour",
        neighbors.neighbor_gain,
        "phone on the weaker link",
        r"neighbo.{0,40}\b(higher|better|more) (throughput|performance|rate|speed)"
        r"|\b(higher|better) (throughput|performance).{0,40}neighbo|better.?neighbo",
    ),
    Cause(
        "C4",
        "overlapping_coverage",
        "overlapping coverage",
        neighbors.overlap_check,
        "co-channel interference",
        r"overlap\w*.coverage|coverage overlap|non.?co.?located",
    ),
    Cause(
        "C5",
        "frequent_handovers",
        "frequent handovers",
        mobility.handover_count,
        "repeated interruptions",
        r"(frequent|too many|excessive).hand.?o|ping.?pong|hand.?o\w+ (are |is )?too frequent",
    ),
    Cause(
        "C6",
        "pci_mod30_conflict",
        "a PCI mod 30 conflict",
        neighbors.pci_mod30_check,
        "colliding reference signals",
        r"mod(ulo)?[- ]?30|pci ?% ?30|pci (conflict|collision)",
    ),
    Cause(
        "C7",
        "high_speed",
        "high speed",
        mobility.speed_check,
        "Doppler spread",
        r"(vehicle|driving|car|ue|high).speed|speed (exceeds|above|over|is too high)|km/h|too fast",
    ),
    Cause(
        "C8",
        "low_prb",
        "too few PRBs",
        capacity.prb_stats,
        "small share of the carrier",
        r"(\b|_)p?rbs?\b|resource blocks?|capacity (is )?insufficient|insufficient capacity",
    ),
)

BY_NAME = {cause.name: cause for cause in CAUSES}
BY_CODE = {cause.code: cause for cause in CAUSES}
