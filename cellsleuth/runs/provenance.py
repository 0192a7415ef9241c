"""What tells a stored run's chain from another: the release, with its checks, and the profile."""

import hashlib
import json
from importlib.metadata import version

from cellsleuth.diagnosis.profiles.profile import Profile, default_profile

RELEASE = version("cellsleuth")
DEFAULT = "default"

# The first release recorded no release, and this hash for its default profile.
_FIRST_DEFAULT = "753d591fedff164d036b1a93cf97293976a99ea933badd1fa0733c8c72601602"


def profile_id(profile: Profile) -> str:
    """DEFAULT, or a hash of the values. Those include the release's causes and default limits,
    so the hashes of two releases cannot be compared."""
    values = _values(profile)
    if values == _values(default_profile()):
        return DEFAULT
    return hashlib.sha256(values.encode()).hexdigest()


def is_default(stored_id: object) -> bool:
    return stored_id in (DEFAULT, _FIRST_DEFAULT)


def _values(profile: Profile) -> str:
    values = {
        "order": [cause.name for cause in profile.order],
        "ignored": sorted(profile.ignored),
        "target_mbps": float(profile.target_mbps or 0),
        "limits": {name: float(value) for name, value in profile.limits.values.items()},
        "fixed": sorted(profile.limits.stated),
        "cases": profile.cases,
        "overruled": sorted(profile.precedence.items()),
        "outcomes": profile.outcomes,
    }
    if profile.own:
        values["causes"] = {own.name: list(map(str, own.definition.when)) for own in profile.own}
    return json.dumps(values, sort_keys=True)
