"""The shipped model, beside the same adapter and graph on transformers.

Each repeat gets new questions, as the engine would guess a reply that it has given before.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import batched

import psutil

import cellsleuth
from benchmarks.inputs import Inputs
from benchmarks.servers import serving
from benchmarks.timing import REPEATS, Job, Row, compare, medians
from benchmarks.transformers_chat import OnTransformers
from cellsleuth.agent.checkpoint import SHIPPED_ADAPTER, open_checkpoint
from cellsleuth.agent.engine.runtime import Engine
from cellsleuth.agent.models import open_model
from cellsleuth.agent.tokens import ChatTokenizer
from cellsleuth.diagnosis.profiles.profile import load_profile
from cellsleuth.finetune.cases.sources import TrainingCase
from cellsleuth.finetune.teaching.chain_teacher import taught
from cellsleuth.graphs.chat.conversation import Conversation
from cellsleuth.graphs.chat.prompts import EXAMPLES
from cellsleuth.tools.analysis import Analysis

MANY = 432
BATCH = 16


def in_turns(questions: Sequence[str], job: Callable[[Sequence[str]], object]) -> Job:
    """A job that takes another share of the questions at each repeat."""
    size = len(questions) // (REPEATS + 1)
    shares = batched(questions, size, strict=False)
    return lambda: job(next(shares))


def diagnose(questions: Sequence[str], threads: int = 1) -> None:
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(cellsleuth.diagnose, questions))


def one_question(inputs: Inputs) -> Iterator[Row]:
    questions = inputs.questions(4 * (REPEATS + 1))
    yield compare(
        "Agent, one question, warm",
        in_turns(questions, lambda share: list(map(cellsleuth.diagnose, share))),
        "transformers' `generate`, bf16",
        in_turns(questions, partial(OnTransformers().diagnose, batch=1)),
        at_most=1 / 5,
        per=4,
    )


def many_questions(inputs: Inputs) -> Iterator[Row]:
    """The baselines take a batch of the questions at each repeat, and times are for each."""
    questions, checkpoint = inputs.questions(MANY), open_checkpoint(SHIPPED_ADAPTER)
    few = questions[: BATCH * (REPEATS + 1)]
    tokenizer = ChatTokenizer(checkpoint)
    tokens = {text: _conversation(text, tokenizer) for text in few}
    with Engine(checkpoint).lane() as lane:
        ours, batched, prefill = medians(
            in_turns(questions, partial(diagnose, threads=2)),
            in_turns(few, partial(OnTransformers().diagnose, batch=BATCH)),
            in_turns(few, lambda share: [lane.logits(tokens[text]) for text in share]),
        )
    path, each = f"Agent, {MANY} questions on two threads, each", ours * (REPEATS + 1) / MANY
    yield Row(path, each, f"transformers in batches of {BATCH}", batched / BATCH, at_most=1 / 2.5)
    yield Row(path, each, "Only prefilling the same tokens", prefill / BATCH, at_most=2)


def concurrent_http(inputs: Inputs) -> Iterator[Row]:
    size = BATCH * (REPEATS + 1)
    questions = inputs.questions(2 * size + BATCH)
    with serving() as client:

        def ask(text: str) -> None:
            client.post("/diagnose", files={"text": (None, text)}).raise_for_status()

        with ThreadPoolExecutor(8) as pool:
            together, alone = medians(
                in_turns(questions[:size], lambda share: list(pool.map(ask, share))),
                in_turns(questions[size:-BATCH], lambda share: list(map(ask, share))),
                per=BATCH,
            )
        before_s = _children_cpu_s()
        list(map(ask, questions[-BATCH:]))
        least = (_children_cpu_s() - before_s) / BATCH / (psutil.cpu_count() or 1)
    yield Row("HTTP, agent, eight at a time, each", together, "One at a time", alone, 1 / 1.5)
    yield Row("One's CPU time, spread over every core", least, "One at a time", alone)


def _children_cpu_s() -> float:
    times = [child.cpu_times() for child in psutil.Process().children(recursive=True)]
    return sum(spent.user + spent.system for spent in times)


def chat(inputs: Inputs) -> Iterator[Row]:
    questions = EXAMPLES[: 2 * (REPEATS + 1)]
    for export in inputs.small, inputs.large:
        analysis = Analysis(export.load(), load_profile(None))
        conversation = Conversation(analysis, open_model())
        yield compare(
            f"Chat, a question in words, {export.name}",
            in_turns(questions, partial(_ask_all, conversation)),
            "Its slash command",
            partial(_ask_all, conversation, ["/show_drop 3", "/serving_distance"]),
            per=2,
        )


def _ask_all(conversation: Conversation, questions: Sequence[str]) -> None:
    for question in questions:
        conversation.ask(question)


def _conversation(question: str, tokenizer: ChatTokenizer) -> list[int]:
    """As the chain would hold it, which keeps it from the engine's guesses."""
    subject = Analysis(cellsleuth.load(question), load_profile(None)).subject(1)
    (trace,) = taught(TrainingCase("", "", subject.chain, subject.verdict.cause), "tools")
    return list(tokenizer.encode(tokenizer.text(trace.messages, trace.tools, prompting=False)).ids)
