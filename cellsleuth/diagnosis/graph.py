"""The causal graph: a setting or condition, its radio effects, and the throughput.

It is the union of the causes' paths. Each edge belongs to one cause, and carries its link.
"""

from functools import cache
from itertools import pairwise

import networkx as nx

from cellsleuth.causes.catalogue import CAUSES
from cellsleuth.causes.cause import Cause, Found, Link

SYMPTOM = "low throughput"


@cache
def causal_graph() -> nx.MultiDiGraph[str]:
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for cause in CAUSES:
        for earlier, link in pairwise((Link(cause.title), *cause.path, Link(SYMPTOM))):
            graph.add_edge(earlier.effect, link.effect, cause.name, link=link)
    return graph


def causal_path(cause: Cause) -> tuple[str, ...]:
    return cause.title, *(link.effect for link in _links(cause))


def contradiction(cause: Cause, found: Found) -> str | None:
    """What speaks against the first broken link between a cause and the symptom."""
    reasons = (against(found) for link in _links(cause) for against in link.contradictions)
    return next(filter(None, reasons), None)


@cache
def _links(cause: Cause) -> tuple[Link, ...]:
    if cause not in CAUSES:
        # A profile's own cause is known by its sign alone, so it shares no effect with another.
        return *cause.path, Link(SYMPTOM)
    graph, node, links = causal_graph(), cause.title, list[Link]()
    while node != SYMPTOM:
        links += [
            edges[cause.name]["link"] for edges in graph[node].values() if cause.name in edges
        ]
        node = links[-1].effect
    return tuple(links)
