"""How often the model chooses well: in a chat, and on the drops of fresh simulated drives.

Usage: python -m benchmarks.model chat|drives [--model DIR] [--seed N]
"""

import json
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

import cellsleuth
from cellsleuth.agent.models import open_model
from cellsleuth.diagnosis.profiles.profile import load_profile
from cellsleuth.graphs.chat.conversation import Conversation
from cellsleuth.graphs.chat.memory import Memory, Turn
from cellsleuth.graphs.verify import invented_figures
from cellsleuth.simulate.drives import long_drive
from cellsleuth.tools.analysis import Analysis

QUESTIONS = Path(__file__).with_name("chat_questions.jsonl")
DRIVES = 5
FAULTS_A_DRIVE = 38


def chat(model: str | None, seed: int, questions: Path = QUESTIONS) -> None:
    analysis = Analysis(long_drive(seed, 30, 19).scenario, load_profile(None))
    conversation = Conversation(analysis, open_model(model))
    cases = [json.loads(line) for line in questions.read_text(encoding="utf-8").splitlines()]
    right = invented = 0
    for case in cases:
        conversation.memory = _after(case.get("after"))
        turn = conversation.ask(case["question"])
        made = [(call["name"], call["arguments"]) for call in turn.tool_calls]
        if made == ([(case["tool"], case["arguments"])] if case["tool"] else []):
            right += 1
        else:
            print(f"{case}\n  got {made}")
        returned = "\n".join(call["text"] for call in turn.tool_calls)
        invented += bool(invented_figures(turn.reply, returned))
    print(f"Right tool and arguments: {right} of {len(cases)}. Invented figures: {invented}.")


def _after(call: dict[str, Any] | None) -> Memory:
    if call is None:
        return Memory()
    record = {"name": call["tool"], "arguments": call["arguments"], "text": ""}
    turn = Turn(question="", reply="", tool_calls=[record])
    return Memory(turns=[turn], pci=call["arguments"].get("pci"))


def drives(model: str | None, seed: int) -> None:
    scenarios = (long_drive(n, 30, FAULTS_A_DRIVE).scenario for n in range(seed, seed + DRIVES))
    drops = [drop for found in scenarios for drop in cellsleuth.diagnose(found, model=model).drops]
    misses = Counter((d.cause, d.first_cause) for d in drops if d.first_cause != d.cause)
    for (cause, answer), count in misses.most_common():
        print(f"  {cause} answered as {answer}: {count}")
    print(
        f"First answer agrees with the chain: {len(drops) - misses.total()} of {len(drops)} drops, "
        f"of {len({drop.cause for drop in drops})} causes."
    )


if __name__ == "__main__":
    parser = ArgumentParser(description="Scores a model's choices.")
    parser.add_argument("task", choices=("chat", "drives"))
    parser.add_argument("--model", help="a folder (default: the shipped model)")
    parser.add_argument("--seed", type=int, default=5000)
    arguments = parser.parse_args()
    (chat if arguments.task == "chat" else drives)(arguments.model, arguments.seed)
