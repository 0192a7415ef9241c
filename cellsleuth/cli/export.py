"""cellsleuth export"""

from argparse import Namespace

from cellsleuth.agent.models import named_checkpoint
from cellsleuth.cli import printable
from cellsleuth.finetune.export.folders import export


def run(arguments: Namespace) -> None:
    out = arguments.out
    export(named_checkpoint(arguments.adapter), out)
    lines = [f"{out / 'adapter'}: for peft", f"{out / 'merged'}: for vLLM and transformers"]
    if (out / "model.gguf").exists():
        lines.append(f"{out / 'model.gguf'}: for llama.cpp")
    else:
        lines.append("For llama.cpp, run its convert_hf_to_gguf.py on the merged model.")
    print(printable("\n".join(lines)))
