"""The solver of each mode. `rules` imports no model library."""

from typing import TYPE_CHECKING, Literal, get_args

from cellsleuth.diagnosis.chain import Chain
from cellsleuth.diagnosis.result import OnCheck, Verdict
from cellsleuth.diagnosis.scenarios import Solver, by_rules
from cellsleuth.errors import InputError

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from cellsleuth.agent.models import Model

Mode = Literal["agent", "plain", "rules"]


def solver(
    mode: Mode,
    model: str | BaseChatModel | Model | None,
    base_url: str | None,
    fallback: bool = True,
) -> Solver:
    """For one diagnosis. Without `fallback`, a failed request is an error, as scoring needs."""
    if mode not in get_args(Mode):
        raise InputError(f"The mode must be one of {', '.join(get_args(Mode))}, not {mode}.")
    if mode == "rules":
        return by_rules
    from cellsleuth.agent.models import Model, open_model
    from cellsleuth.graphs.diagnose import run_agent
    from cellsleuth.graphs.fallback import RulesFallback
    from cellsleuth.graphs.plain import run_plain

    if isinstance(model, str | None):
        opened = open_model(model, base_url, tools=mode == "agent" or model is not None)
    else:
        opened = model if isinstance(model, Model) else Model(model)
    if mode == "plain":
        return lambda chain, _: run_plain(chain, opened)

    def agent(chain: Chain, on_check: OnCheck) -> Verdict:
        return run_agent(chain, opened, on_check)

    return RulesFallback(agent) if fallback else agent
