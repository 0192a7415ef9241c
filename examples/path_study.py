"""The learner on a task that has nothing to do with radio: choosing a path through a network.

It sees paths that an operator selected and discarded on one topology, learns which constraints
explain that and in what order, and then chooses paths on other topologies.

Usage: python examples/path_study.py [PLOT.svg]
"""

import re
import sys
from itertools import pairwise, product
from pathlib import Path
from random import Random
from string import ascii_uppercase

import networkx as nx

from cellsleuth.diagnosis.profiles.learner import (
    Selection,
    Step,
    likeliest_order,
    precedence,
    steps,
)
from cellsleuth.report.steps import steps_svg, steps_table

Route = tuple[str, ...]
Routes = frozenset[Route]

# In a wrong order, and with two that the operator does not follow.
CONSTRAINTS = ["shortest", "even_hops", "loop_free", "longest", "connectivity"]


def topology(nodes: int, seed: int) -> nx.Graph[str]:
    graph = nx.connected_watts_strogatz_graph(nodes, 4, 0.4, seed=seed)
    return nx.Graph([(ascii_uppercase[a], ascii_uppercase[b]) for a, b in graph.edges])


def sequences(graph: nx.Graph[str], start: str, end: str) -> Routes:
    """Every sequence of up to five hops, whether or not its links exist."""
    middles = (middle for count in range(5) for middle in product(graph, repeat=count))
    return frozenset((start, *middle, end) for middle in middles)


def case(graph: nx.Graph[str], candidates: Routes, selected: Routes) -> Selection[Route]:
    def keep(name: str, routes: Routes) -> Routes:
        lengths = {len(route) for route in routes} or {0}
        tests = {
            "connectivity": lambda route: all(graph.has_edge(*link) for link in pairwise(route)),
            "loop_free": lambda route: len(set(route)) == len(route),
            "shortest": lambda route: len(route) == min(lengths),
            "longest": lambda route: len(route) == max(lengths),
            "even_hops": lambda route: len(route) % 2 == 1,
        }
        return frozenset(filter(tests[name], routes))

    return Selection(candidates, selected, keep)


def practice(graph: nx.Graph[str], start: str, end: str) -> list[Selection[Route]]:
    """What an operator selected, and from what, on three occasions."""
    everything = sequences(graph, start, end)
    walks = frozenset(route for route in everything if nx.is_path(graph, route))
    simple = frozenset(map(tuple, nx.all_simple_paths(graph, start, end, cutoff=5)))
    shortest = frozenset(map(tuple, nx.all_shortest_paths(graph, start, end)))
    return [case(graph, *pair) for pair in pairwise((everything, walks, simple, shortest))]


def learned_chain() -> list[str]:
    graph, random = topology(6, seed=0), Random(0)
    cases = [seen for _ in range(4) for seen in practice(graph, *random.sample(sorted(graph), 2))]
    relevant = [name for name in CONSTRAINTS if any(seen.explained_by(name) for seen in cases)]
    return likeliest_order(relevant, precedence(cases, relevant))


def task(graph: nx.Graph[str], intent: str) -> Selection[Route]:
    """The intent's nodes fill the placeholders. The right answer comes from networkx alone."""
    nodes = re.fullmatch(r"from (\w) to (\w)(?: through (\w))?", intent)
    if not nodes:
        raise ValueError(f'"{intent}" is not like "from A to D through B"')
    start, end, via = nodes[1], nodes[2], nodes[3] or nodes[1]
    paths = [tuple(path) for path in nx.all_simple_paths(graph, start, end) if via in path]
    best = frozenset(path for path in paths if len(path) == min(map(len, paths)))
    return case(graph, frozenset(r for r in sequences(graph, start, end) if via in r), best)


def study(chain: list[str], intent: str) -> list[Step]:
    return steps([task(topology(8, seed), intent) for seed in range(1, 11)], chain)


if __name__ == "__main__":
    order = learned_chain()
    print(f"Learned: {' -> '.join(order)}")
    for wish in ("from A to D", "from A to D through B"):
        *_, chosen = task(topology(8, seed=1), wish).walk(order)
        print(f"\n{wish}: {', '.join(sorted(map('-'.join, chosen)))}\nOn ten new topologies:")
        print(steps_table(study(order, wish)))
    for name in sys.argv[1:]:
        Path(name).write_bytes(steps_svg(study(order, "from A to D")))
