"""cellsleuth export"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from cellsleuth.cli import printable


def add_arguments(command: ArgumentParser) -> None:
    add = command.add_argument
    add("adapter", nargs="?", default="shipped", metavar="ADAPTER", help="default: the shipped one")
    add("--out", type=Path, metavar="DIR", required=True, help="a new folder")


def run(arguments: Namespace) -> None:
    from cellsleuth.agent.models import named_checkpoint
    from cellsleuth.finetune.export.folders import export

    out = arguments.out
    export(named_checkpoint(arguments.adapter), out)
    lines = [f"{out / 'adapter'}: for peft", f"{out / 'merged'}: for vLLM and transformers"]
    if (out / "model.gguf").exists():
        lines.append(f"{out / 'model.gguf'}: for llama.cpp")
    else:
        lines.append("For llama.cpp, run its convert_hf_to_gguf.py on the merged model.")
    print(printable("\n".join(lines)))
