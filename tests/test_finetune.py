import json
import signal
import subprocess
import sys
import time
from itertools import islice

import pytest
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from cellsleuth.agent.checkpoint import SHIPPED_ADAPTER, open_checkpoint
from cellsleuth.causes.catalogue import CAUSES
from cellsleuth.finetune.cases import cases
from cellsleuth.finetune.examples import as_example
from cellsleuth.finetune.traces import Trace, read_traces, taught_traces
from tests.support.models import tiny_model


def test_loss_falls_on_the_models_own_turns_and_not_on_its_mistake():
    call = {"function": {"name": "prb_stats", "arguments": {}}}
    messages = [
        {"role": "system", "content": "Find it."},
        {"role": "user", "content": "It fell."},
        {"role": "assistant", "content": "\\boxed{C2}", "weight": 0},
        {"role": "user", "content": "Wrong."},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "content": "crossed"},
        {"role": "assistant", "content": "\\boxed{C8}"},
    ]
    tokenizer = Tokenizer.from_file(str(open_checkpoint(SHIPPED_ADAPTER).file("tokenizer.json")))
    trace = Trace(kind="reflected", cause="low_prb", messages=messages, tools=[])
    example = as_example(trace, tokenizer)
    learned = tokenizer.decode([example.tokens[i] for i in example.targets], False)
    assert learned == (
        '<tool_call>\n{"name": "prb_stats", "arguments": {}}\n</tool_call><|im_end|>'
        "\\boxed{C8}<|im_end|>"
    )


def test_the_verifier_accepts_the_teacher_on_every_case():
    assert len(list(taught_traces(100, seed=5))) == 100


def test_cases_cover_every_result_of_the_trained_causes():
    chains = islice(cases(0), 300)
    seen = {(c.code, chain.check(c).status) for chain in chains for c in chain.candidates()}
    assert seen >= {(c.code, s) for c in CAUSES[:8] for s in ("holds", "ruled_out", "unknown")}


def test_a_students_mistakes_become_reflected_traces(cli, tmp_path):
    untuned = open_checkpoint(SHIPPED_ADAPTER).base
    cli("traces", "--student", untuned, "--count", 2, "--temperature", 0, "--out", tmp_path / "t")
    reflected, taught = read_traces(tmp_path / "t")[:2]
    mistake, objection = reflected.messages[2:4]
    assert (reflected.kind, taught.kind) == ("reflected", "taught")
    assert (mistake["weight"], objection["role"]) == (0, "user")
    assert reflected.messages[-1] == taught.messages[-1]


def test_training_that_is_killed_resumes_to_the_same_adapter(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CELLSLEUTH_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    tiny_model(tmp_path / "base", "llama")
    cli("traces", "--count", 140, "--out", "traces.jsonl")
    command = ["train", "traces.jsonl", "--model", "base", "--learning-rate", "0.01", "--out"]
    killed = subprocess.Popen([sys.executable, "-m", "cellsleuth", *command, "resumed"])
    while killed.poll() is None and not (tmp_path / "resumed" / "resume.pt").exists():
        time.sleep(0.02)
    killed.kill()
    assert killed.wait() == -signal.SIGKILL
    *_, first, _, last = cli(*command, "resumed")[1].split()
    assert float(last) < float(first) - 0.5
    cli(*command, "whole")
    resumed, whole = (load_file(f"{run}/adapter_model.safetensors") for run in ("resumed", "whole"))
    for name, tensor in whole.items():
        assert resumed[name] == pytest.approx(tensor, abs=1e-3)
    assert json.loads((tmp_path / "whole" / "cellsleuth.json").read_text())["causes"]
    assert open_checkpoint(tmp_path / "whole").base == (tmp_path / "base").resolve()
    assert cli(*command, "whole")[0] == 2


def test_the_shipped_adapter_is_small_and_records_its_causes():
    weights = SHIPPED_ADAPTER / "adapter_model.safetensors"
    assert weights.stat().st_size <= 10_000_000
    assert {tensor.dtype.name for tensor in load_file(weights).values()} == {"float16"}
    assert open_checkpoint(SHIPPED_ADAPTER).trained_causes == {c.name for c in CAUSES[:8]}
