import json
import os
import subprocess
import sys
import time

import pytest
import torch
from safetensors.numpy import load_file

from cellsleuth.agent.checkpoint import SHIPPED_ADAPTER, open_checkpoint
from cellsleuth.agent.tokens import ChatTokenizer
from cellsleuth.causes.catalogue import CAUSES
from cellsleuth.finetune.traces import Provenance, Trace
from cellsleuth.finetune.training.attention import blocked_attention
from cellsleuth.finetune.training.examples import NO_LOSS, as_example
from cellsleuth.finetune.training.recipe import Recipe, read_recipe
from cellsleuth.finetune.training.train import split
from cellsleuth.finetune.training.trainer import OneDeviceConfig, trainable
from tests.conftest import ROOT
from tests.support.evaluation import http_server, limited
from tests.support.models import tiny_model

CALL = '<tool_call>\n{"name": "prb_stats", "arguments": {}}\n</tool_call>'
MESSAGES = [
    {"role": "system", "content": "Find it."},
    {"role": "user", "content": "It fell."},
    {"role": "assistant", "content": "\\boxed{C2}", "weight": 0},
    {"role": "user", "content": "Wrong."},
    {
        "role": "assistant",
        "content": "",
        "tool_calls": [{"function": {"name": "prb_stats", "arguments": {}}}],
    },
    {"role": "tool", "content": "crossed"},
    {"role": "assistant", "content": "\\boxed{C8}"},
]
# The text as ChatML lays it out, and whether it is the model's own and right.
PIECES = [
    ("<|im_start|>system\nFind it.<|im_end|>\n<|im_start|>user\nIt fell.<|im_end|>\n", None),
    ("<|im_start|>assistant\n", None),
    ("\\boxed{C2}<|im_end|>", False),
    ("\n<|im_start|>user\nWrong.<|im_end|>\n<|im_start|>assistant\n", None),
    (f"{CALL}<|im_end|>", True),
    ("\n<|im_start|>tool\ncrossed<|im_end|>\n<|im_start|>assistant\n", None),
    ("\\boxed{C8}<|im_end|>", True),
]


def trace(case="1"):
    origin = Provenance(source="test")
    return Trace(case=case, kind="reflected", cause="low_prb", provenance=origin, messages=MESSAGES)


@pytest.mark.parametrize("response_only", [True, False])
def test_the_loss_mask_is_right_token_by_token(response_only):
    tokenizer = ChatTokenizer(open_checkpoint(SHIPPED_ADAPTER))
    expected = [
        (token, token if (not response_only if own is None else own) else NO_LOSS)
        for text, own in PIECES
        for token in tokenizer.encode(text).ids
    ]
    example = as_example(trace(), tokenizer, response_only)
    assert list(zip(example["input_ids"], example["labels"], strict=True)) == expected


def test_blocked_attention_and_its_gradient_equal_torchs():
    torch.manual_seed(0)
    query, key, value = (torch.randn(2, h, 450, 8, requires_grad=True) for h in (6, 2, 2))
    ours = blocked_attention(None, query, key, value, None, scaling=8**-0.5)[0].transpose(1, 2)
    theirs = torch.nn.functional.scaled_dot_product_attention(
        query, key, value, is_causal=True, enable_gqa=True
    )
    torch.testing.assert_close(ours, theirs)
    gradients = [torch.autograd.grad(out.square().sum(), key)[0] for out in (ours, theirs)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_no_case_is_both_trained_and_validated_on():
    taught, held = split([trace(str(n // 2)) for n in range(100)], Recipe(validation=0.2))
    assert len(held) == 20
    assert not {t.case for t in taught} & {t.case for t in held}


@pytest.mark.parametrize(
    ("number", "traces", "rank", "alpha"),
    [(1, 138, 32, 32), (2, 300, 32, 32), (3, 300, 32, 32), (4, 300, 128, 64), (5, 2000, 256, 128)],
)
def test_the_experiments_hold_the_replications_settings(number, traces, rank, alpha):
    recipe = read_recipe(ROOT / "examples" / "experiments" / f"{number}.toml", {"epochs": 2})
    assert (recipe.max_traces, recipe.rank, recipe.alpha) == (traces, rank, alpha)
    assert (recipe.model, recipe.epochs) == ("Qwen/Qwen2.5-1.5B-Instruct", 2)
    assert recipe.response_only == (number == 5)


def test_a_mistyped_setting_is_named(cli, tmp_path):
    (tmp_path / "r.toml").write_text("rnak = 8")
    code, _, error = cli("train", "t.jsonl", "--config", tmp_path / "r.toml", "--out", tmp_path)
    assert code == 2
    assert "rnak" in error


def test_training_that_is_killed_resumes_to_the_same_adapter(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiny_model(tmp_path / "tiny", "llama")
    cli("traces", "--style", "chat", "--count", 50, "--out", "traces.jsonl")
    settings = ["--learning-rate", "0.01", "--batch-size", "1", "--dropout", "0.1"]
    command = ["train", "traces.jsonl", "--model", "tiny", *settings, "--out"]
    killed = subprocess.Popen([sys.executable, "-m", "cellsleuth", *command, "resumed"])
    while killed.poll() is None and not list(tmp_path.glob("resumed/*/*/trainer_state.json")):
        time.sleep(0.02)
    killed.kill()
    assert killed.wait() != 0
    assert "other settings (rank)" in cli(*command, "resumed", "--rank", 2)[2]
    _, steps, _, _, _, first, _, last, *_ = cli(*command, "resumed")[1].replace(",", "").split()
    assert steps == "49"
    assert float(last) < float(first) - 0.5
    cli(*command, "whole")
    resumed, whole = (load_file(f"{run}/adapter_model.safetensors") for run in ("resumed", "whole"))
    assert len(whole) == 2 * 7 * 2
    for name, tensor in whole.items():
        assert resumed[name] == pytest.approx(tensor, abs=1e-3)
    assert "Validation" in (tmp_path / "resumed" / "loss.svg").read_text()
    assert open_checkpoint(tmp_path / "whole").base == (tmp_path / "tiny").resolve()
    assert cli(*command, "whole")[0] == 2


@pytest.fixture
def short_run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiny_model(tmp_path / "tiny", "llama")
    cli("traces", "--style", "chat", "--count", 2, "--out", "traces.jsonl")
    return "train", "traces.jsonl", "--model", "tiny", "--batch-size", "1", "--out", "out"


def test_training_that_runs_out_of_room_says_so_last_and_leaves_nothing(short_run, tmp_path):
    command = [sys.executable, "-m", "cellsleuth", *short_run]
    stopped = limited(10**6)(command, stderr=subprocess.PIPE, text=True)
    assert stopped.communicate()[1].splitlines()[-1].startswith("cellsleuth: Cannot save")
    assert (stopped.returncode, list(tmp_path.glob("out/*"))) == (2, [])


def test_training_a_local_model_tells_the_hub_nothing(short_run):
    requests = []
    with http_server(lambda handler, _: requests.append(handler.path) or (404, {}, b"")) as url:
        ours = {name: value for name, value in os.environ.items() if name[:3] not in ("HF_", "CI")}
        command = [sys.executable, "-m", "cellsleuth", *short_run]
        subprocess.run(command, env=ours | {"HF_ENDPOINT": url}, check=True)
    assert requests == []


@pytest.mark.parametrize("native", [False, True])
def test_a_cpu_trains_in_bfloat16_only_if_it_has_the_instructions(tmp_path, monkeypatch, native):
    tiny_model(tmp_path, "llama")
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    model = trainable(open_checkpoint(tmp_path), Recipe(device="cpu"))
    assert model.dtype == (torch.bfloat16 if native else torch.float32)


def test_a_second_gpu_is_left_unused(tmp_path):
    settings = OneDeviceConfig(str(tmp_path), use_cpu=True, per_device_train_batch_size=1)
    # transformers counts the GPUs here, and turns to DataParallel if `n_gpu` is over 1.
    settings._n_gpu = 4
    assert (settings.n_gpu, settings.train_batch_size) == (1, 1)


def test_training_that_diverges_writes_no_adapter(cli, short_run, tmp_path):
    assert "Training diverged" in cli(*short_run, "--learning-rate", "1e6")[2]
    assert list(tmp_path.glob("out/*.*")) == []


def test_the_shipped_adapter_is_small_and_learned_its_causes_from_simulated_data():
    weights = SHIPPED_ADAPTER / "adapter_model.safetensors"
    assert weights.stat().st_size <= 10_000_000
    assert open_checkpoint(SHIPPED_ADAPTER).trained_causes == {c.name for c in CAUSES[:19]}
    rounds = json.loads((SHIPPED_ADAPTER / "cellsleuth.json").read_text())["rounds"]
    assert {source for done in rounds for source in done["sources"]} == {"simulated"}
    assert {kind for done in rounds for kind in done["traces"]} == {"taught", "reflected", "chat"}
