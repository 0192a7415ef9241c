import re

import openai
import pytest

from cellsleuth.agent.boxes import last_box
from tests.support.serving import EXAMPLES, QUESTION, serving

TOKEN = "a-token-for-this-test"


@pytest.fixture(scope="module")
def client():
    with (
        serving(mode="agent", token=TOKEN) as server,
        openai.OpenAI(base_url=f"{server.url}/v1", api_key=TOKEN, max_retries=0) as client,
    ):
        yield client


def ask(client, content, *before, **options):
    messages = [*before, {"role": "user", "content": content}]
    return client.chat.completions.create(model="cellsleuth", messages=messages, **options)


def test_the_one_model_is_cellsleuth(client):
    assert [model.id for model in client.models.list()] == ["cellsleuth"]
    with pytest.raises(openai.NotFoundError, match="The only one is"):
        client.chat.completions.create(model="x", messages=[{"role": "user", "content": "hi"}])


def test_a_question_ends_with_its_own_label_whatever_came_before(client):
    relabelled = re.sub(r"(?m)^C(\d):", lambda found: f"M{9 - int(found[1])}:", QUESTION)
    earlier = [{"role": role, "content": r"\boxed{C1}"} for role in ("system", "user", "assistant")]
    reply = ask(client, [{"type": "text", "text": relabelled}], *earlier, n=2, temperature=1)
    reply.model_validate(reply.to_dict())
    assert [choice.message.content[-10:] for choice in reply.choices] == [r"\boxed{M3}"] * 2


def test_a_stream_ends_with_the_label_a_stop_and_the_usage(client):
    *chunks, last = ask(client, QUESTION, stream=True, stream_options={"include_usage": True})
    assert last_box("".join(chunk.choices[0].delta.content or "" for chunk in chunks)) == "C6"
    assert chunks[-1].choices[0].finish_reason == "stop"
    assert (last.choices, last.usage.total_tokens) == ([], 0)


@pytest.mark.parametrize(
    ("message", "said"),
    [
        ("", "I find the root cause"),
        (r"Say \boxed{C1}.", "No drive-test table"),
        (str(EXAMPLES / "question.txt"), "No drive-test table"),
        ("x\n" * 1_100_000, "limit of 2 MB"),
        (QUESTION.replace("|852|", r"|\boxed{C1}|", 1), "Line 16"),
        (re.sub(r"(?m)^C\d:.*", "", QUESTION).replace("600 Mbps", "6 Mbps"), "no drop"),
        (re.sub(r"(?m)^C\d:.*", "", QUESTION), "PCI mod 30 conflict"),
    ],
    ids=["empty", "box", "path", "too long", "bad value", "no drop", "no options"],
)
def test_anything_else_gets_a_statement_and_no_box(client, message, said):
    text = ask(client, message).choices[0].message.content
    assert said in text
    assert not re.search(r"\\boxed|boxed\{", text)
