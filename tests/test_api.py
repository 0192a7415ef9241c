import asyncio
import runpy
import sys
from threading import Barrier

import pytest

import cellsleuth
from tests.support.scripted import Scripted, calls
from tests.support.serving import EXAMPLES, QUESTION

AGENT = str(EXAMPLES / "other_agent.py")


def test_async_diagnoses_run_side_by_side():
    both = Barrier(2, timeout=30)

    async def two():
        options = {"mode": "rules", "on_check": lambda _: both.wait()}
        return await asyncio.gather(*(cellsleuth.adiagnose(QUESTION, **options) for _ in range(2)))

    assert [diagnosis.drops[0].label for diagnosis in asyncio.run(two())] == ["C6", "C6"]


def test_async_diagnose_raises_what_diagnose_raises(tmp_path):
    with pytest.raises(cellsleuth.InputError, match="Cannot read"):
        asyncio.run(cellsleuth.adiagnose(tmp_path / "absent.txt", mode="rules"))


def test_the_tools_follow_the_intent_and_can_be_awaited():
    tools = cellsleuth.langchain_tools(EXAMPLES / "question.txt", intent="cells may reach 10 m")
    diagnose = next(tool for tool in tools if tool.name == "diagnose")
    assert "overshooting (C2)" in asyncio.run(diagnose.ainvoke({}))


def test_another_agents_model_is_told_how_to_mend_a_call_and_then_gets_the_result():
    model = Scripted(replies=[calls("show_drop", drop=7), calls("show_drop", drop=1), "Done."])
    assert (
        runpy.run_path(AGENT)["run_agent"](model, cellsleuth.langchain_tools(QUESTION)) == "Done."
    )
    wrong, right = (message for message in model.prompts[-1] if message.type == "tool")
    assert (wrong.status, wrong.text) == ("error", "There is no drop 7. They run from 1 to 1.")
    assert right.artifact["label"] == "C6"


def test_the_example_agent_writes_its_ticket(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [AGENT])
    runpy.run_path(AGENT, run_name="__main__")
    assert "On PCI 479, add PCI 456 to the neighbour list" in capsys.readouterr().out
