import json
import os
from urllib.request import Request, urlopen

import pytest
import torch
from peft import AutoPeftModelForCausalLM, LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, AutoTokenizer, GenerationConfig

from cellsleuth.agent.checkpoint import open_checkpoint
from cellsleuth.finetune.export.gguf_file import write_gguf
from cellsleuth.simulate.drives import simulate
from cellsleuth.simulate.write import as_question
from tests.support.models import tiny_model
from tests.support.questions import verdict
from tests.support.servers import llama_server


def test_the_merged_model_equals_the_adapter_under_peft(exported):
    tokenizer = AutoTokenizer.from_pretrained(exported / "merged")
    assert "<tool_call>" in tokenizer.chat_template
    tokens = tokenizer("Find the root cause. Call the tools in order.", return_tensors="pt")
    loaders = {"merged": AutoModelForCausalLM, "adapter": AutoPeftModelForCausalLM}
    with torch.no_grad():
        merged, adapted = (
            loader.from_pretrained(exported / name, dtype=torch.float32)(**tokens).logits
            for name, loader in loaders.items()
        )
    assert (merged - adapted).norm() < 0.01 * adapted.norm()
    assert "low_prb" in (exported / "merged" / "README.md").read_text()


def test_the_embedded_engine_runs_the_merged_model(exported, monkeypatch):
    monkeypatch.setenv("CELLSLEUTH_CACHE", str(exported / "cache"))
    question = as_question(simulate(1, "high_speed"))
    assert verdict(question, mode="agent", model=str(exported / "merged")).first_label == "C7"


def test_export_overwrites_nothing_and_needs_an_adapter(cli, tmp_path):
    assert "exists" in cli("export", "--out", tmp_path)[2]
    assert "not an adapter" in cli("export", "base", "--out", tmp_path / "new")[2]


def test_an_export_keeps_the_stop_tokens_of_its_base_and_none_of_its_sampling(cli, tmp_path):
    base = tiny_model(tmp_path / "base", "qwen2", eos_token_id=2)
    sampling = {"do_sample": True, "repetition_penalty": 1.1, "top_k": 20, "eos_token_id": [2, 0]}
    (tmp_path / "base" / "generation_config.json").write_text(json.dumps(sampling))
    get_peft_model(base, LoraConfig(target_modules=["q_proj"])).save_pretrained(tmp_path / "lora")
    assert cli("export", tmp_path / "lora", "--out", tmp_path / "out")[0] == 0
    stated = GenerationConfig.from_pretrained(tmp_path / "out" / "merged").to_diff_dict()
    assert stated.keys() & sampling.keys() == {"eos_token_id"}
    assert stated["eos_token_id"] == [2, 0]


def test_llama_cpp_continues_a_qwen2_model_as_transformers_does(tmp_path):
    reference = tiny_model(tmp_path / "model", "qwen2", tie_word_embeddings=False)
    write_gguf(open_checkpoint(tmp_path / "model"), tmp_path / "model.gguf")
    prompt = list(range(500, 540))
    body = json.dumps({"prompt": prompt, "n_predict": 1, "n_probs": 3, "temperature": 0})
    with llama_server(tmp_path / "model.gguf") as url:
        request = Request(url.replace("/v1", "/completion"), body.encode())
        best = json.load(urlopen(request))["completion_probabilities"][0]["top_logprobs"]
    expected = reference(torch.tensor([prompt])).logits[0, -1].log_softmax(-1)
    assert best[0]["id"] == expected.argmax()
    for entry in best:
        assert entry["logprob"] == pytest.approx(expected[entry["id"]].item(), abs=0.05)


@pytest.mark.parametrize("fault", ["overshooting", "low_prb"])
def test_a_served_export_finds_the_cause(fault, request):
    """CELLSLEUTH_TEST_URL names any server, such as vLLM. The default is a llama-server."""
    url = os.environ.get("CELLSLEUTH_TEST_URL") or request.getfixturevalue("llama_url")
    served = {"base_url": url, "model": os.environ.get("CELLSLEUTH_TEST_MODEL")}
    result = verdict(as_question(simulate(1, fault)), mode="agent", **served)
    assert (result.first_cause, result.decided_by) == (fault, "model")
