"""cellsleuth learn"""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cellsleuth.cli import printable
from cellsleuth.cli.loading import add_reading, load
from cellsleuth.cli.options import add_chain, add_overwrite
from cellsleuth.errors import InputError

if TYPE_CHECKING:
    from cellsleuth.diagnosis.profiles.learner import Step
    from cellsleuth.diagnosis.profiles.profile import Profile


def add_arguments(command: ArgumentParser) -> None:
    add = command.add_argument
    dataset = "labelled questions, labelled time ranges in logs, or the output of compare --json"
    add("dataset", type=Path, metavar="DATASET", help=dataset)
    add("--targets", type=Path, metavar="F", help="the answers, if they are in a separate file")
    made: dict[str, Any] = {"action": "append", "default": [], "metavar": "CHANGE"}
    add("--change", **made, help="made between the drives: 455:downtilt=4, or 455:interference")
    add("--changes", type=Path, metavar="F", help="the same, as the plan in diagnose --json")
    add("--out", type=Path, metavar="PROFILE", required=True, help="the TOML file to write")
    add_overwrite(command)
    add_reading(command)
    add_chain(command, "a profile to add these cases to")


def run(arguments: Namespace) -> None:
    from cellsleuth.diagnosis.profiles.intent import with_intent
    from cellsleuth.diagnosis.profiles.profile import MAX_MB, load_profile, prior_profile
    from cellsleuth.diagnosis.profiles.writing import as_toml
    from cellsleuth.files import check_replaceable, check_writable, read_text, write_files
    from cellsleuth.report.steps import is_steps_plot, steps_svg, steps_table

    out, given = arguments.out, arguments.profile
    updating = out.exists() and given and given.exists() and out.samefile(given)
    if out.exists() and not (updating or arguments.overwrite):
        raise InputError(
            f"{out} exists, and may hold edits. Choose another --out, "
            f"add to it with --profile {out}, or replace it with --overwrite."
        )
    check_writable(out)
    plot = out.with_name(f"{out.stem}-steps.svg")
    steps: list[Step] = []
    if arguments.change or arguments.changes:
        # The beliefs that the changes tested are those that the diagnosis used.
        start = with_intent(load_profile(given), arguments.intent)
        profile, lines = _from_comparison(arguments, start)
    else:
        check_replaceable(plot, is_steps_plot, arguments.overwrite)
        start = with_intent(load_profile(given, prior_profile()), arguments.intent)
        profile, lines, steps = _from_labels(arguments, start)
    written = as_toml(profile, read_text(out, MAX_MB)) if updating else as_toml(profile)
    files: dict[Path, str | bytes] = {out: written}
    updated = out.read_bytes() if updating else None
    lines = [*start.notes, *lines, _order(start, profile), f"Wrote {out}."]
    if steps:
        files[plot] = steps_svg(steps)
        lines += ["", f"On these same drops, as plotted in {plot}:", steps_table(steps)]
    write_files(files, lambda data: data == updated or is_steps_plot(data), arguments.overwrite)
    print(printable("\n".join(lines)))


def _from_labels(arguments: Namespace, start: Profile) -> tuple[Profile, list[str], list[Step]]:
    from tqdm import tqdm

    from cellsleuth.diagnosis.mining.mine import learn_with_new_causes
    from cellsleuth.diagnosis.mining.own_cause import labelled_as
    from cellsleuth.diagnosis.profiles.learn import chain_steps
    from cellsleuth.eval.labelled import read_labelled
    from cellsleuth.eval.revisits import is_comparison

    if is_comparison(arguments.dataset):
        raise InputError(
            f"{arguments.dataset} is a comparison. Say what was changed between its drives, "
            "with --change or --changes."
        )
    opened, named = partial(load, arguments, start), partial(labelled_as, own=start.by_name)
    cases, unused = read_labelled(arguments.dataset, arguments.targets, opened, named)
    progress = partial(tqdm, unit="limit", leave=False, delay=1)
    profile, cases, mined = learn_with_new_causes(cases, start, progress)
    left_out = f" {unused} entries have no label, no drop or a repeated one." if unused else ""
    before = start.limits.values
    moves = [
        f"{name} moves from {before[name]:g} to {value:g}."
        for name, value in profile.limits.values.items()
        if value != before[name]
    ]
    lines = [*map(str, mined), f"Learned from {len(cases)} drops.{left_out}"]
    return profile, [*lines, *(moves or ["No limit moves."])], chain_steps(cases, profile)


def _from_comparison(arguments: Namespace, start: Profile) -> tuple[Profile, list[str]]:
    from cellsleuth.diagnosis.profiles.loop import moved_beliefs, observed, updated
    from cellsleuth.eval.revisits import change_made, read_changes, read_revisited

    made = [change_made(text, start.by_name) for text in arguments.change]
    made += read_changes(arguments.changes) if arguments.changes else []
    seen = observed(read_revisited(arguments.dataset), made, start)
    profile = updated(start, seen)
    places = list(map(str, seen)) or ["No place with a known cause was driven again."]
    return profile, [*places, *(list(moved_beliefs(start, profile, seen)) or ["No belief moves."])]


def _order(start: Profile, profile: Profile) -> str:
    names = ", ".join(cause.name for cause in profile.order)
    return "The order stays." if profile.order == start.order else f"The order is now {names}."
