"""Every command's arguments. A command runs the module of its name."""

from argparse import ArgumentParser
from importlib.metadata import version

from cellsleuth.cli.arguments import diagnosis, evaluation, finetuning, serving


def parser() -> ArgumentParser:
    root = ArgumentParser(
        prog="cellsleuth", description="Finds the root cause of throughput drops in 5G drive tests."
    )
    root.add_argument("--version", action="version", version=version("cellsleuth"))
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose, add_arguments in (
        (
            "diagnose",
            "find the root cause of each drop in a log or a question",
            diagnosis.add_diagnose,
        ),
        ("chat", "ask questions about a log or a question", diagnosis.add_chat),
        ("serve", "serve the web page, HTTP, MCP and the OpenAI API", serving.add_serve),
        ("mcp", "serve MCP on standard input and output", serving.add_mcp),
        ("eval", "answer a dataset of questions, and score the answers", evaluation.add_eval),
        ("learn", "learn the chain's limits and order from labelled drops", diagnosis.add_learn),
        ("simulate", "write drives with known faults", diagnosis.add_simulate),
        ("traces", "write training conversations", finetuning.add_traces),
        ("train", "train a LoRA adapter on traces", finetuning.add_train),
        ("export", "write an adapter for peft, vLLM and llama.cpp", finetuning.add_export),
    ):
        add_arguments(commands.add_parser(name, help=purpose, description=purpose))
    return root
