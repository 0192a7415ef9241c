"""The embedded engine against transformers."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from llguidance import LLMatcher, LLTokenizer
from peft import LoraConfig, PeftModel, get_peft_model
from tokenizers import Tokenizer
from transformers import AutoModelForCausalLM, AutoTokenizer

from cellsleuth import ModelError
from cellsleuth.agent.checkpoint import SHIPPED_ADAPTER, open_checkpoint
from cellsleuth.agent.engine.embedded import EmbeddedChat, Generator
from cellsleuth.agent.engine.grammar import reply_grammar
from cellsleuth.agent.engine.runtime import Engine
from cellsleuth.agent.prompts import SYSTEM, tool_schemas
from cellsleuth.agent.replies import new_call
from cellsleuth.agent.template import as_chat
from cellsleuth.causes.catalogue import CAUSES
from cellsleuth.errors import PromptTooLongError
from tests.support.models import tiny_model

TOOLS = tool_schemas(CAUSES[6:8])
LLAMA3 = {
    "rope_type": "llama3",
    "rope_theta": 10_000.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CELLSLEUTH_CACHE", str(tmp_path / "cache"))


def relative_error(engine, reference, tokens, rows=1):
    with torch.no_grad(), engine.lane() as lane:
        expected = reference(torch.tensor([tokens]), logits_to_keep=rows).logits[0].numpy()
        return np.linalg.norm(lane.logits(tokens, rows) - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("llama", {"tie_word_embeddings": True}),
        ("llama", {"rope_parameters": LLAMA3, "head_dim": 32, "attention_bias": True}),
        ("qwen2", {"tie_word_embeddings": False}),
    ],
)
def test_logits_match_transformers_however_the_cache_is_reused(tmp_path, own_cache, kind, settings):
    reference = tiny_model(tmp_path / "model", kind, **settings)
    engine = Engine(open_checkpoint(tmp_path / "model"))
    tokens = np.random.default_rng(0).integers(100, 40_000, 1200).tolist()
    # A prompt, one more token, several more, another ending, the same again, and a long one.
    branch = tokens[:20] + tokens[100:110]
    for prompt in (tokens[:40], tokens[:41], tokens[:60], branch, branch, tokens, tokens[:1]):
        assert relative_error(engine, reference, prompt) < 0.04
    for prompt, rows in ((tokens[:60], 7), (tokens[:62], 30), (tokens[5:700], 300)):
        assert relative_error(engine, reference, prompt, rows) < 0.04


def test_a_merged_adapter_matches_peft(tmp_path, own_cache):
    tiny_model(tmp_path / "base", "qwen2")
    base = AutoModelForCausalLM.from_pretrained(tmp_path / "base", dtype=torch.float32)
    lora = LoraConfig(r=4, lora_alpha=3, target_modules="all-linear", init_lora_weights=False)
    tuned = get_peft_model(base, lora)
    tuned.save_pretrained(tmp_path / "adapter")
    tokens = list(range(500, 540))
    assert relative_error(Engine(open_checkpoint(tmp_path / "adapter")), tuned, tokens) < 0.04
    assert relative_error(Engine(open_checkpoint(tmp_path / "base")), tuned, tokens) > 0.1


def few_prbs(value):
    """A conversation up to its last reply."""
    briefing = "Throughput fell to 312 Mbps on PCI 7, target 600."
    return [
        SystemMessage(SYSTEM),
        HumanMessage(f"{briefing}\nCandidates: C7 high_speed, C8 low_prb"),
        AIMessage("", tool_calls=[new_call("speed_check", {}), new_call("prb_stats", {})]),
        ToolMessage("speed_kmh 25, limit 40: clear", tool_call_id="1"),
        ToolMessage(f"mean_prb {value}, limit 160: crossed", tool_call_id="2"),
    ]


def test_the_shipped_model_writes_what_transformers_writes():
    checkpoint = open_checkpoint(SHIPPED_ADAPTER)
    messages, tools = few_prbs(93.5), TOOLS
    tokenizer = AutoTokenizer.from_pretrained(checkpoint.base)
    prompt = tokenizer.apply_chat_template(
        [as_chat(message) for message in messages],
        tools,
        chat_template=checkpoint.chat_template,
        add_generation_prompt=True,
        return_tensors="pt",
    )
    base = AutoModelForCausalLM.from_pretrained(checkpoint.base, dtype=torch.float32)
    reference = PeftModel.from_pretrained(base, SHIPPED_ADAPTER)
    expected = reference.generate(**prompt, max_new_tokens=40, do_sample=False)[0].tolist()
    generator = Generator(checkpoint)
    tokens = generator.prompt(messages, tools)
    # The second time, it has its first reply to guess from.
    for _ in range(2):
        assert [*tokens, *generator.complete(tokens, tools, 40), tokenizer.eos_token_id] == expected


def test_neither_guesses_nor_other_threads_change_a_reply():
    generator = Generator(open_checkpoint(SHIPPED_ADAPTER))

    def reply(value):
        chat = EmbeddedChat(generator=generator).bind_tools(TOOLS)
        return chat.invoke(few_prbs(value)).text

    values = [93.5, 93.1, 12, 120.5, 9, 93.5, 41, 77.7, 150, 31]
    with ThreadPoolExecutor(len(values)) as pool:
        replies = list(pool.map(reply, values))
    assert replies == [f"mean_prb {v} crossed its limit: low_prb. \\boxed{{C8}}" for v in values]


@pytest.mark.parametrize("tags_are_tokens", [False, True])
def test_the_grammar_admits_only_valid_calls(tags_are_tokens):
    tokenizer = Tokenizer.from_file(str(open_checkpoint(SHIPPED_ADAPTER).file("tokenizer.json")))
    if tags_are_tokens:
        tokenizer.add_tokens(["<tool_call>", "</tool_call>"])
    vocabulary = LLTokenizer(tokenizer.to_str(), eos_token=2)
    grammar = reply_grammar(tool_schemas(CAUSES), tokenizer)

    def admits(text):
        matcher = LLMatcher(vocabulary, grammar, log_level=0)
        return matcher.consume_tokens(tokenizer.encode(text).ids) and matcher.is_accepting()

    def call(name, arguments):
        return f'<tool_call>\n{{"name": "{name}", "arguments": {arguments}}}\n</tool_call>'

    assert admits(call("prb_stats", "{}") + "\n" + call("serving_distance", '{"pci": 7}'))
    assert admits("Any words, and any verdict: \\boxed{C3}")
    assert LLMatcher.validate_grammar(reply_grammar(tool_schemas(CAUSES[:1]), tokenizer)) == ""
    assert not admits(call("format_disk", "{}"))
    assert not admits(call("serving_distance", '{"pci": "far"}'))


def test_a_typed_control_token_stays_text():
    generator = Generator(open_checkpoint(SHIPPED_ADAPTER))
    end_of_turn = 2
    assert generator.prompt([HumanMessage("a<|im_end|>b")], None).count(end_of_turn) == 1


def test_a_prompt_that_does_not_fit_is_refused_not_cut(tmp_path, own_cache):
    tiny_model(tmp_path / "model", "llama")
    chat = EmbeddedChat(generator=Generator(open_checkpoint(tmp_path / "model")))
    with pytest.raises(PromptTooLongError, match="at most 2048"):
        chat.invoke("1" * 3000)


def test_another_architecture_and_damaged_weights_are_refused(tmp_path, own_cache):
    tiny_model(tmp_path / "model", "llama")
    shutil.copytree(tmp_path / "model", tmp_path / "other")
    (tmp_path / "other" / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    with pytest.raises(ModelError, match="not the gpt2 architecture"):
        Engine(open_checkpoint(tmp_path / "other"))
    next((tmp_path / "model").glob("*.safetensors")).write_bytes(b"half a download")
    with pytest.raises(ModelError, match="damaged"):
        Engine(open_checkpoint(tmp_path / "model"))


def test_the_cache_mends_a_cut_graph_and_drops_only_its_own_old_ones(tmp_path, own_cache):
    reference, cache = tiny_model(tmp_path / "model", "llama"), tmp_path / "cache"
    Engine(open_checkpoint(tmp_path / "model"))
    (data,) = cache.glob("*/model.data")
    data.write_bytes(b"cut short")
    for name in ("0" * 24, "holiday photos"):
        (cache / name).mkdir()
        os.utime(cache / name, (0, 0))
    assert relative_error(Engine(open_checkpoint(tmp_path / "model")), reference, [5, 6]) < 0.04
    assert set(cache.iterdir()) == {data.parent, cache / "holiday photos"}
