"""What a cause's check returns: one figure against its limit, or the data that it lacks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

from annotated_types import Interval

Pci = Annotated[int, Interval(ge=0, le=1007)] | None
"""None is the cell that serves during the drop."""


@dataclass(frozen=True)
class Measurement:
    quantity: str
    """What was measured, with its unit."""
    value: float | None
    """None if there was nothing of the kind, such as no neighbour with the same residue."""
    limit: float
    crossed: bool
    finding: str
    """The same, as a clause for a person."""
    shortfall: float
    """How far the value stays from its limit, where 1 is the edge of a near miss."""
    details: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Unknown:
    needs: str
    """The data that would settle it."""


Result = Measurement | Unknown
