"""cellsleuth traces"""

from argparse import Namespace
from collections import Counter

from cellsleuth.finetune.traces import reflected_traces, taught_traces, write_traces


def run(arguments: Namespace) -> None:
    count, seed = arguments.count, arguments.seed
    if arguments.student:
        traces = list(reflected_traces(count, seed, arguments.student, arguments.temperature))
    else:
        traces = list(taught_traces(count, seed))
    write_traces(traces, arguments.out)
    kinds = Counter(trace.kind for trace in traces)
    print(f"{arguments.out}: {kinds['taught']} taught and {kinds['reflected']} reflected traces")
