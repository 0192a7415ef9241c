"""cellsleuth traces"""

import hashlib
from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from cellsleuth.agent.models import Model, named_checkpoint, open_model, sampling
from cellsleuth.agent.remote import KEY_VARIABLE, VOTER_KEY_VARIABLE, server_chat, without_secrets
from cellsleuth.causes.intent import with_intent
from cellsleuth.causes.profile import Profile, as_toml, load_profile
from cellsleuth.cli import printable
from cellsleuth.cli.loading import load
from cellsleuth.drive.question import read_question
from cellsleuth.errors import InputError
from cellsleuth.eval.attempt import RETRIES
from cellsleuth.eval.dataset import read_dataset
from cellsleuth.eval.labelled import cause_named, read_labelled
from cellsleuth.eval.rows import fingerprint
from cellsleuth.finetune import lessons
from cellsleuth.finetune.chats import chat_trace
from cellsleuth.finetune.course import Course, Named, write_traces
from cellsleuth.finetune.filters import fingerprints
from cellsleuth.finetune.journal import journal_folder
from cellsleuth.finetune.prompts import STRATEGIES
from cellsleuth.finetune.traces import Trace

DEFAULT_COUNT = 1000
VOTING_TEMPERATURE = 0.7


def run(arguments: Namespace) -> None:
    profile = with_intent(load_profile(arguments.profile), arguments.intent)
    cases = _chats(arguments) if arguments.style == "chat" else _cases(arguments, profile)
    traces, left_out = write_traces(
        cases,
        arguments.out,
        _settings(arguments, profile),
        arguments.balance,
        arguments.concurrency,
    )
    reasons = "".join(f"\n{n} left out: {reason}." for reason, n in left_out.most_common())
    if (kept := journal_folder(arguments.out)).exists():
        reasons += f"\n{kept} keeps every finished case, for another run with the same --out."
    if not traces:
        raise InputError(f"No case gave a trace, so {arguments.out} was not written.{reasons}")
    kinds = ", ".join(f"{n} {kind}" for kind, n in Counter(t.kind for t in traces).items())
    print(printable(f"{arguments.out}: {kinds}, from {len(cases)} cases.{reasons}"))


def _chats(arguments: Namespace) -> dict[str, Callable[[], list[Trace]]]:
    models = arguments.student, arguments.teacher, arguments.base_url
    if any((arguments.dataset, *models, arguments.voter, arguments.voter_url)):
        raise InputError("Chat traces come from templates, and take no dataset or model.")

    def traces(index: int) -> list[Trace]:
        return [chat_trace(arguments.seed, index)]

    return {str(index): partial(traces, index) for index in range(arguments.count or DEFAULT_COUNT)}


def _cases(arguments: Namespace, profile: Profile) -> dict[str, Callable[[], list[Trace]]]:
    def opened(name: str | None, url: str | None, key: str = KEY_VARIABLE) -> tuple[Model, str]:
        if url is None:
            return open_model(name), Path(name or "").name
        chat = server_chat(url, name, RETRIES, key)
        return Model(chat), chat.model_name

    def drawn(model: Model, name: str, heat: float = arguments.temperature, turn: int = 0) -> Named:
        return sampling(model, heat, arguments.seed + turn, arguments.max_tokens).chat, name

    if arguments.student and (arguments.teacher or arguments.base_url):
        raise InputError("The chain corrects a student. Leave out --teacher and --base-url.")
    teacher, voter = (arguments.teacher, arguments.base_url), (arguments.voter, arguments.voter_url)
    voting = [opened(*voter, VOTER_KEY_VARIABLE)] * arguments.votes if any(voter) else []
    course = Course(
        arguments.style,
        student=drawn(*opened(arguments.student, None)) if arguments.student else None,
        teacher=drawn(*opened(*teacher)) if any(teacher) else None,
        strategies=[arguments.prompt] if arguments.prompt else list(STRATEGIES),
        reflects=arguments.reflect,
        voters=[drawn(*one, VOTING_TEMPERATURE, turn)[0] for turn, one in enumerate(voting)],
        causes=frozenset(map(cause_named, arguments.cause)),
        excluded=frozenset(
            mark
            for path in arguments.exclude
            for item in read_dataset(path)
            for mark in fingerprints(read_question(item.question, profile.target_mbps))
        ),
    )
    return {id_: partial(course.traces, make) for id_, make in _lessons(arguments, profile).items()}


def _lessons(arguments: Namespace, profile: Profile) -> lessons.Lessons:
    if dataset := arguments.dataset:
        cases, _ = read_labelled(dataset, arguments.targets, partial(load, arguments, profile))
        return lessons.labelled_lessons(dataset.name, cases[: arguments.count], profile)
    count = arguments.count or DEFAULT_COUNT
    if arguments.questions or arguments.style == "plain":
        return lessons.simulated_questions(arguments.seed, count, profile)
    return lessons.simulated_drops(arguments.seed, count, arguments.candidates)


def _settings(arguments: Namespace, profile: Profile) -> dict[str, object]:
    """All that changes a case's outcome. More cases may be added to a run."""
    free = "out", "count", "balance", "concurrency"
    settings = {name: value for name, value in vars(arguments).items() if name not in free}
    for name, value in settings.items():
        if name.endswith("url") and value:
            settings[name] = without_secrets(value)
        elif name in ("dataset", "targets") and value:
            settings[name] = hashlib.sha256(value.read_bytes()).hexdigest()
        elif name == "student" and value:
            settings[name] = fingerprint(named_checkpoint(value))
    return settings | {"profile": hashlib.sha256(as_toml(profile).encode()).hexdigest()}
