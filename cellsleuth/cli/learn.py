"""cellsleuth learn"""

from argparse import Namespace
from functools import partial

from tqdm import tqdm

from cellsleuth.causes.intent import with_intent
from cellsleuth.causes.learn import chain_steps, learn
from cellsleuth.causes.profile import Profile, as_toml, load_profile, prior_profile
from cellsleuth.cli import printable
from cellsleuth.errors import InputError
from cellsleuth.eval.labelled import read_labelled
from cellsleuth.files import write_text
from cellsleuth.report.steps import steps_svg, steps_table


def run(arguments: Namespace) -> None:
    out, given = arguments.out, arguments.profile
    if out.exists() and not (given and given.exists() and out.samefile(given)):
        raise InputError(
            f"{out} exists, and may hold edits. Choose another --out, "
            f"or add to it with --profile {out}."
        )
    start = with_intent(load_profile(given) if given else prior_profile(), arguments.intent)
    cases, unused = read_labelled(arguments.dataset, arguments.targets, start.target_mbps)
    profile = learn(cases, start, partial(tqdm, unit="limit", leave=False, delay=1))
    steps = chain_steps(cases, profile)
    plot = out.with_name(f"{out.stem}-steps.svg")
    write_text(out, as_toml(profile))
    write_text(plot, steps_svg(steps))
    left_out = f" {unused} entries have no label or no drop." if unused else ""
    lines = [*start.notes, f"Learned from {len(cases)} drops.{left_out}", *_changes(start, profile)]
    lines += ["", "On these same drops:", steps_table(steps), "", f"Wrote {out} and {plot}."]
    print(printable("\n".join(lines)))


def _changes(start: Profile, profile: Profile) -> list[str]:
    before = start.limits.values
    changes = [
        f"{name} moves from {before[name]:g} to {value:g}."
        for name, value in profile.limits.values.items()
        if value != before[name]
    ]
    same_order = profile.order == start.order
    return [*(changes or ["No limit moves."]), f"The order {'stays' if same_order else 'changes'}."]
