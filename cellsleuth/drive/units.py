"""Measurements as a person reads them."""


def rate(mbps: float) -> str:
    """A throughput for a person: three significant figures, and never an exponent."""
    return f"{mbps:.0f}" if mbps >= 100 else f"{round(mbps, 1 if mbps >= 10 else 2):g}"
