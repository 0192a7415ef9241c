"""cellsleuth traces"""

import hashlib
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cellsleuth.cli import printable
from cellsleuth.cli.loading import add_reading, load
from cellsleuth.cli.options import (
    MAX_CONCURRENCY,
    add_chain,
    chosen_profile,
    natural,
    positive,
    temperature,
    up_to,
)
from cellsleuth.errors import InputError

if TYPE_CHECKING:
    from cellsleuth.agent.models import Model
    from cellsleuth.diagnosis.profiles.profile import Profile
    from cellsleuth.drive.scenario import Scenario
    from cellsleuth.finetune.cases.sources import CaseMakers
    from cellsleuth.finetune.run import Cases
    from cellsleuth.finetune.teaching.pipeline import NamedModel, TracePipeline
    from cellsleuth.finetune.traces import Trace

DEFAULT_COUNT = 1000
VOTING_TEMPERATURE = 0.7
MAX_CASES = 1_000_000
MAX_VOTES = 99


def add_arguments(command: ArgumentParser) -> None:
    add = command.add_argument
    dataset = "labelled questions, or time ranges in logs (default: simulated drives)"
    add("dataset", type=Path, nargs="?", metavar="DATASET", help=dataset)
    add("--targets", type=Path, metavar="F", help="the answers, if they are in a separate file")
    add("--out", type=Path, metavar="F", required=True, help="a JSON Lines file")
    add("--style", choices=("tools", "plain", "chat"), default="tools", help="default: tools")
    add("--questions", action="store_true", help="simulate C1-C8 questions, like --style plain")
    add("--candidates", type=positive, metavar="N", help="the most for a simulated drop")
    add("--count", type=up_to(MAX_CASES), help="cases to run (default: 1000, or the whole dataset)")
    add("--seed", type=natural, default=0, help="default: 0")
    add = command.add_argument_group("models").add_argument
    add("--teacher", metavar="MODEL", help="a name on the server, or a folder (default: the chain)")
    add("--base-url", metavar="URL", help="the teacher's OpenAI-compatible server")
    add("--prompt", choices=("elimination", "contradiction"), help="default: each for half")
    add("--no-reflect", dest="reflect", action="store_false", help="keep right attempts as written")
    add("--student", metavar="DIR", help="keep only this model's mistakes, and repair them")
    add("--temperature", type=temperature, default=0.7, help="of either (default: 0.7)")
    add("--max-tokens", type=positive, metavar="N", help="the longest reply")
    add("--concurrency", type=up_to(MAX_CONCURRENCY), default=1, metavar="N", help="default: 1")
    add = command.add_argument_group("filters").add_argument
    add("--voter", metavar="MODEL", help="keep the cases that this model mostly gets right")
    add("--voter-url", metavar="URL", help="the voter's server")
    add("--votes", type=up_to(MAX_VOTES), default=3, metavar="K", help="default: 3")
    add("--cause", nargs="+", default=[], help="keep only the cases of these codes or names")
    add("--balance", action="store_true", help="keep equally many cases of each cause")
    add("--exclude", action="append", default=[], metavar="F", help="questions kept for evaluation")
    add_chain(command, "the chain, for a dataset or --questions")
    add_reading(command)


def run(arguments: Namespace) -> None:
    from cellsleuth.finetune.run import journal_folder, write_traces

    profile = chosen_profile(arguments)
    _check_options(arguments)
    if arguments.style == "chat":
        cases, settings = _chats(arguments), _settings(arguments, profile)
    else:
        pipeline = _pipeline(arguments, profile)
        made, sources = _training_cases(arguments, profile)
        cases = {id_: partial(pipeline.traces, make) for id_, make in made.items()}
        settings = _settings(arguments, profile) | {
            "dataset": [_file_sha256(path) for path in sources],
            "exclude": hashlib.sha256(repr(sorted(pipeline.excluded)).encode()).hexdigest(),
        }
    traces, left_out = write_traces(
        cases, arguments.out, settings, arguments.balance, arguments.concurrency
    )
    reasons = "".join(f"\n{n} left out: {reason}." for reason, n in left_out.most_common())
    if (kept := journal_folder(arguments.out)).exists():
        reasons += f"\n{kept} keeps every finished case, for another run with the same --out."
    if not traces:
        raise InputError(f"No case gave a trace, so {arguments.out} was not written.{reasons}")
    kinds = ", ".join(f"{n} {kind}" for kind, n in Counter(t.kind for t in traces).items())
    print(printable(f"{arguments.out}: {kinds}, from {len(cases)} cases.{reasons}"))


def _check_options(arguments: Namespace) -> None:
    """An option that would change nothing is refused."""
    chat, dataset = arguments.style == "chat", arguments.dataset
    drops = not (dataset or arguments.questions or arguments.style == "plain")
    models = "student", "teacher", "base_url", "voter", "voter_url"
    for unused, names, reason in (
        (chat, ("dataset", "questions", "candidates", *models), "Chats come from templates"),
        (chat, ("cause", "exclude"), "Chats have no cause or drive"),
        (arguments.student, ("teacher", "base_url"), "The chain corrects a student"),
        (drops, ("profile", "intent"), "Without a dataset or --questions, cases have no profile"),
        (not drops, ("candidates",), "Only simulated drops have a choice of candidates"),
        (not dataset, ("targets",), "There is no dataset"),
    ):
        for name in names:
            if unused and getattr(arguments, name):
                option = "the dataset" if name == "dataset" else f"--{name.replace('_', '-')}"
                raise InputError(f"{reason}. Leave out {option}.")


def _chats(arguments: Namespace) -> Cases:
    from cellsleuth.finetune.chats.exchanges import chat_trace

    def traces(index: int) -> list[Trace]:
        return [chat_trace(arguments.seed, index)]

    return {str(index): partial(traces, index) for index in range(arguments.count or DEFAULT_COUNT)}


def _pipeline(arguments: Namespace, profile: Profile) -> TracePipeline:
    from cellsleuth.agent.models import Model, open_model, sampling
    from cellsleuth.causes.catalogue import cause_named
    from cellsleuth.finetune.teaching.pipeline import TracePipeline
    from cellsleuth.finetune.teaching.prompts import STRATEGIES

    def opened(name: str | None, url: str | None, voter: bool = False) -> tuple[Model, str]:
        if url is None:
            return open_model(name), Path(name or "").name
        from cellsleuth.agent.remote import server_chat

        chat = server_chat(url, name, voter)
        return Model(chat), chat.model_name

    def drawn(
        model: Model, name: str, heat: float = arguments.temperature, turn: int = 0
    ) -> NamedModel:
        return sampling(model, heat, arguments.seed + turn, arguments.max_tokens).chat, name

    teacher, voter = (arguments.teacher, arguments.base_url), (arguments.voter, arguments.voter_url)
    voting = [opened(*voter, voter=True)] * arguments.votes if any(voter) else []
    return TracePipeline(
        arguments.style,
        student=drawn(*opened(arguments.student, None)) if arguments.student else None,
        teacher=drawn(*opened(*teacher)) if any(teacher) else None,
        strategies=[arguments.prompt] if arguments.prompt else list(STRATEGIES),
        reflects=arguments.reflect,
        voters=[drawn(*one, VOTING_TEMPERATURE, turn)[0] for turn, one in enumerate(voting)],
        causes=frozenset(map(cause_named, arguments.cause)),
        excluded=frozenset(_excluded(arguments.exclude, profile)),
    )


def _excluded(datasets: Iterable[str], profile: Profile) -> Iterator[bytes]:
    from cellsleuth.eval.dataset import read_dataset
    from cellsleuth.finetune.teaching.filters import fingerprints
    from cellsleuth.readers.question import read_question

    for dataset in datasets:
        for item in read_dataset(dataset):
            try:
                yield from fingerprints(read_question(item.question, profile.target_mbps))
            except InputError as error:
                raise InputError(t"{dataset}, question {item.id}: {error}") from None


def _training_cases(arguments: Namespace, profile: Profile) -> tuple[CaseMakers, list[Path]]:
    """And the files that they were read from."""
    from cellsleuth.eval.labelled import read_labelled
    from cellsleuth.finetune.cases.sources import (
        labelled_cases,
        simulated_drops,
        simulated_questions,
    )

    if dataset := arguments.dataset:
        sources = [dataset]

        def noted(source: Path | str, *tables: Path | None) -> Scenario:
            sources.extend(path for path in (source, *tables) if isinstance(path, Path))
            return load(arguments, profile, source, *tables)

        cases, _ = read_labelled(dataset, arguments.targets, noted)
        return labelled_cases(dataset.name, cases[: arguments.count], profile), sources
    count = arguments.count or DEFAULT_COUNT
    if arguments.questions or arguments.style == "plain":
        return simulated_questions(arguments.seed, count, profile), []
    return simulated_drops(arguments.seed, count, arguments.candidates), []


def _settings(arguments: Namespace, profile: Profile) -> dict[str, object]:
    """All that changes a case's outcome, with files by content. More cases may be added."""
    from cellsleuth.agent.models import named_checkpoint
    from cellsleuth.eval.answers.rows import fingerprint
    from cellsleuth.runs.provenance import profile_id

    free = "out", "count", "balance", "concurrency"
    settings = {name: value for name, value in vars(arguments).items() if name not in free}
    for name in ("targets", "columns"):
        settings[name] = settings[name] and _file_sha256(settings[name])
    for model, url in (("student", ""), ("teacher", "base_url"), ("voter", "voter_url")):
        if settings.get(url):
            from cellsleuth.agent.remote import without_secrets

            settings[url] = without_secrets(settings[url])
        elif settings[model]:
            settings[model] = fingerprint(named_checkpoint(settings[model]))
    return settings | {"profile": profile_id(profile)}


def _file_sha256(path: Path) -> str:
    from cellsleuth.files import reading

    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
