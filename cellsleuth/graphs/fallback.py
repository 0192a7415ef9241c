"""Lets the rules finish a diagnosis when the model fails, so that no finished drop is lost."""

from dataclasses import dataclass, replace

from cellsleuth.agent.models import ServerFailedError
from cellsleuth.diagnosis.chain import Chain, Check
from cellsleuth.diagnosis.result import OnCheck, Verdict
from cellsleuth.diagnosis.rules import decide
from cellsleuth.diagnosis.scenarios import Solver
from cellsleuth.errors import PromptTooLongError


@dataclass
class RulesFallback:
    """A solver for one diagnosis. Once the server has failed, it is not asked again."""

    agent: Solver
    failure: str | None = None

    def __call__(self, chain: Chain, on_check: OnCheck) -> Verdict:
        done: dict[str, Check] = {}

        def noted(check: Check) -> None:
            done[check.cause.name] = check
            on_check(check)

        note = self.failure
        if note is None:
            try:
                return self.agent(chain, noted)
            except PromptTooLongError:
                # The next drop's prompt may fit.
                note = "The rules decided where the prompt was too long for the model's context."
            except ServerFailedError as error:
                note = self.failure = f"The rules decided after the model failed. {error}"
        verdict = decide(chain, done, on_check)
        return replace(verdict, notes=(*verdict.notes, note))
