"""C1, excessive downtilt: the main lobe meets the ground short of the phone."""

from math import floor, isnan

from cellsleuth.causes.cause import Cause, Fix, Found, Link, Picture
from cellsleuth.causes.evidence.antenna import CELL_DATA, angles_deg, distances_m, tilt_toward
from cellsleuth.causes.limits import Limit, Limits
from cellsleuth.causes.links import LOW_RSRP, LOW_SINR, LOWER_MCS
from cellsleuth.causes.measurement import Measurement, Pci, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import average, typical
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.geometry import depression_deg

# The margin allows for error in the surveyed height and tilt.
ABOVE_BEAM_DEG = Limit("above_beam_deg", 1, learned=(0.1, 15))


def downtilt_geometry(scenario: Scenario, drop: Drop, limits: Limits, pci: Pci = None) -> Result:
    """Degrees by which the phone is above the main lobe of the serving cell, or of the cell with
    the given PCI. Excessive downtilt leaves the phone above the lobe."""
    found = distances_m(scenario, drop, pci)
    if isinstance(found, Unknown):
        return found
    cell, distances = found
    # Angles are measured down from the horizon, so a smaller one is above the beam.
    upper_edge_deg = cell.downtilt_deg - cell.vertical_beamwidth_deg / 2
    above = upper_edge_deg - depression_deg(cell.height_m, distances)
    if isnan(above[0]):
        return Unknown(f"the height, tilt and vertical beamwidth of PCI {cell.pci}")
    value, limit = round(typical(above), 1) + 0.0, limits[ABOVE_BEAM_DEG]
    return Measurement(
        "above_beam_deg",
        value,
        limit,
        crossed=value > limit,
        finding=(
            f"the phone is {abs(value):g} degrees {'above' if value > 0 else 'below'} the upper "
            f"edge of the beam of PCI {cell.pci}, which is tilted {cell.downtilt_deg:g} degrees "
            f"and {cell.vertical_beamwidth_deg:g} wide (limit {limit:g} above)"
        ),
        shortfall=(limit - value) / 2,
        details={
            "pci": cell.pci,
            "downtilt_deg": cell.downtilt_deg,
            "vertical_beamwidth_deg": cell.vertical_beamwidth_deg,
            "share": round(average(above > limit), 2),
        },
    )


def tilt_up(found: Found) -> Fix:
    measured = distances_m(found.scenario, found.drop, found.pci)
    assert not isinstance(measured, Unknown)
    cell = measured[0]
    far_deg, _ = angles_deg(found, cell)
    # The least change that puts the far end well inside the lobe, and not on its edge.
    tilt = floor(far_deg + cell.vertical_beamwidth_deg / 4)
    return tilt_toward(found, cell, tilt, f"puts the stretch {found.where} inside its main lobe")


CAUSE = Cause(
    code="C1",
    name="excessive_downtilt",
    title="excessive downtilt",
    rank=140,
    check=downtilt_geometry,
    needs=CELL_DATA,
    limits=(ABOVE_BEAM_DEG,),
    path=(Link("phone outside the main lobe"), LOW_RSRP, LOW_SINR, LOWER_MCS),
    fix=tilt_up,
    option="Excessive downtilt leaves the far end of the serving cell uncovered.",
    phrases=r"^(?!.*(insufficient|too small|too little|too low)).*\b(down-?)?tilt",
    picture=Picture("beam"),
)
