"""The causal graph: a setting or condition, its radio effects, and the throughput."""

from functools import cache

import networkx as nx

from cellsleuth.causes.catalogue import CAUSES

SYMPTOM = "low throughput"

_EFFECTS = (
    ("phone outside the main lobe", "low RSRP"),
    ("high path loss", "low RSRP"),
    ("low RSRP", "low SINR"),
    ("co-channel interference", "low SINR"),
    ("colliding reference signals", "poor channel estimates"),
    ("Doppler spread", "poor channel estimates"),
    ("low SINR", "lower MCS and rank"),
    ("poor channel estimates", "lower MCS and rank"),
    ("phone on the weaker link", "lower MCS and rank"),
    ("lower MCS and rank", SYMPTOM),
    ("phone stuck on the weaker cell", "co-channel interference"),
    ("narrower carrier", SYMPTOM),
    ("fewer grants", SYMPTOM),
    ("interruptions", SYMPTOM),
    ("small share of the carrier", SYMPTOM),
)


def causal_graph() -> nx.DiGraph[str]:
    return nx.DiGraph([*((cause.title, cause.effect) for cause in CAUSES), *_EFFECTS])


@cache
def causal_path(title: str) -> tuple[str, ...]:
    """From the cause with this title to the symptom."""
    return tuple(nx.shortest_path(causal_graph(), title, SYMPTOM))
