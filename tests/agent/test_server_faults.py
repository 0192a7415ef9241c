"""The known faults of model servers, each played by a scripted server on loopback."""

import json
import re
import time

import pytest

import cellsleuth
from tests.conftest import ROOT
from tests.support.evaluation import Refusal, metrics, model_server, write_dataset
from tests.support.questions import during, question, verdict

DRIVE = ROOT / "examples" / "drive.csv"
FAST = question("X: Overshooting.\nZ: High speed.", speed=during(20, 70))
TOO_LONG = Refusal(400, "This model's maximum context length is 8192 tokens. Lower max_tokens.")


def call(name, arguments="{}", **fields):
    return {"type": "function", "function": {"name": name, "arguments": arguments}, **fields}


def sound(request):
    """Calls every tool, and then boxes the first cause whose limit is crossed."""
    tools = [tool["function"] for tool in request["tools"]]
    results = [turn["content"] for turn in request["messages"] if turn["role"] == "tool"]
    if len(results) < len(tools):
        return {"tool_calls": [call(tool["name"], id=tool["name"]) for tool in tools]}
    pairs = zip(tools, results[-len(tools) :], strict=True)
    crossed = (re.search(r"C\d+", t["description"])[0] for t, text in pairs if "crossed" in text)
    return {"content": f"\\boxed{{{next(crossed, 'none')}}}"}


def after(*replies, then=sound):
    """Gives these replies first. None is a sound one."""
    waiting = iter(replies)
    return lambda request: next(waiting, then(request)) or sound(request)


def answered(reply, mode="agent"):
    with model_server(reply) as ((_, url), requests):
        return verdict(FAST, mode=mode, model="m", base_url=url), requests


def diagnosed(cli, reply, *logs):
    with model_server(reply) as (server, requests):
        code, output, _ = cli("diagnose", *logs, *server, "--model", "m", "--json")
    assert code == 0
    return json.loads(output), requests


def deciders(document):
    return [drop["decided_by"] for drop in document["drops"]]


@pytest.mark.parametrize("fields", [{}, {"id": None}, {"id": ""}, {"id": "same"}, {"id": 7}])
def test_calls_without_an_id_of_their_own_get_one(fields):
    made = [call("serving_distance", **fields), call("speed_check", **fields)]
    result, requests = answered(after({"tool_calls": made}))
    *_, calling, first, second = requests[-1]["messages"]
    ids = [each["id"] for each in calling["tool_calls"]]
    assert ids == [first["tool_call_id"], second["tool_call_id"]]
    assert all(ids) and len(set(ids)) == 2
    assert (result.first_label, result.decided_by) == ("Z", "model")


@pytest.mark.parametrize("arguments", [{}, {"pci": 100}, None, "", "null"])
def test_arguments_need_not_be_a_string_of_json(arguments):
    made = [call("serving_distance", arguments), call("speed_check")]
    result, requests = answered(after({"tool_calls": made}))
    assert (result.decided_by, len(requests)) == ("model", 2)


def test_a_rate_limit_is_waited_out_as_retry_after_says():
    times = []

    def reply(request):
        times.append(time.monotonic())
        wait = {1: "1", 2: "0.05", 3: "0.05"}.get(len(times))
        return Refusal(429, "slow down", {"Retry-After": wait}) if wait else sound(request)

    assert answered(reply)[0].decided_by == "model"
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize(("failure", "asked"), [(429, 4), (503, 4), (404, 1), (401, 1)])
def test_after_a_lasting_failure_the_rules_decide_the_remaining_drops(cli, failure, asked):
    document, requests = diagnosed(cli, after(*[None] * 5, then=lambda _: failure), DRIVE)
    causes = [drop.cause for drop in cellsleuth.diagnose(DRIVE, mode="rules").drops]
    assert [drop["cause"] for drop in document["drops"]] == causes
    assert deciders(document) == ["model"] * 2 + ["rules"] * (len(causes) - 2)
    assert len(requests) == 5 + asked
    assert sum("rules decided after the model failed" in n for n in document["notes"]) == 1


def test_a_server_that_goes_away_between_two_logs_loses_neither():
    with model_server(sound) as ((_, url), _):
        assert verdict(FAST, mode="agent", model="m", base_url=url).decided_by == "model"
    result = verdict(FAST, mode="agent", model="m", base_url=url)
    assert (result.label, result.first_label, result.decided_by) == ("Z", None, "rules")
    assert "does not answer" in result.notes[-1]


def test_a_wait_of_an_hour_is_not_sat_out():
    result, requests = answered(lambda _: Refusal(429, "quota", {"Retry-After": 3600}))
    assert (result.decided_by, len(requests)) == ("rules", 1)


def test_a_prompt_that_is_too_long_leaves_only_its_drop_to_the_rules(cli):
    document, _ = diagnosed(cli, after(None, None, TOO_LONG), DRIVE)
    assert deciders(document)[:3] == ["model", "rules", "model"]
    assert any("too long" in note for note in document["notes"])


def test_each_check_is_shown_once_when_the_rules_take_over():
    seen = []
    with model_server(after(None, 404)) as ((_, url), _):
        result = verdict(FAST, mode="agent", model="m", base_url=url, on_check=seen.append)
    assert sorted(c.cause.name for c in seen) == sorted(c.cause.name for c in result.checks)


@pytest.mark.parametrize("failure", [429, TOO_LONG])
def test_eval_counts_a_failed_case_as_an_error_and_not_for_the_model(cli, tmp_path, failure):
    with model_server(after(None, None, then=lambda _: failure)) as (server, _):
        dataset = write_dataset(tmp_path, ["C7"] * 3)
        cli("eval", dataset, "--row", "agent:m", *server, "--out", tmp_path / "run")
    (row,) = metrics(tmp_path / "run")["rows"]
    assert (row["accuracy"]["right"], row["final"]["right"], row["errors"]) == (1, 1, 2)
    assert row["decided_by"] == {"model": 1}


@pytest.mark.parametrize("failure", [503, TOO_LONG, {"content": "So", "finish_reason": "length"}])
def test_traces_take_nothing_from_the_rules_for_a_teacher_that_failed(cli, tmp_path, failure):
    options = "--questions", "--no-reflect", "--count", 3, "--teacher", "m"
    with model_server(after(None, None, then=lambda _: failure)) as (server, _):
        output = cli("traces", *options, *server, "--out", tmp_path / "t")[1]
    assert "1 raw, from 3 cases" in output


def test_a_reasoning_model_is_asked_again_without_what_it_refuses(cli, tmp_path, caplog):
    def reply(request):
        if "max_tokens" in request:
            return Refusal(400, "Unsupported: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in request:
            return Refusal(400, "'temperature' is not supported with reasoning models.")
        return sound(request)

    with model_server(reply) as (server, requests):
        options = "--row", "agent:m", "--max-tokens", 900, "--out", tmp_path / "run"
        cli("eval", write_dataset(tmp_path, ["C7"] * 2), *options, *server)
    assert metrics(tmp_path / "run")["rows"][0]["accuracy"]["right"] == 2
    assert [request.get("max_completion_tokens") for request in requests] == [None] + [900] * 5
    assert caplog.text.count("refuses a temperature") == 1


@pytest.mark.parametrize(
    "fields",
    [
        {"reasoning_content": "Check both."},
        {"reasoning_content": ""},
        {"reasoning": "Check both.", "reasoning_details": [{"type": "reasoning.encrypted"}]},
    ],
)
def test_reasoning_fields_go_back_with_their_turn(fields):
    result, requests = answered(lambda request: sound(request) | fields)
    assert requests[-1]["messages"][2].items() >= fields.items()
    assert result.decided_by == "model"


def test_a_chat_sends_the_reasoning_and_the_signature_of_a_call_back():
    from cellsleuth.agent.models import open_model
    from tests.graphs.test_chat import chat_about

    signed = call("speed_check", id="a", extra_content={"google": {"thought_signature": "s"}})
    replies = iter([{"tool_calls": [signed], "reasoning_content": "Hm."}, "It drove at 70 km/h."])
    with model_server(lambda _: next(replies)) as ((_, url), requests):
        turn = chat_about(FAST, open_model("m", url)).ask("How fast?")
    sent = requests[-1]["messages"][2]
    assert (sent["tool_calls"], sent["reasoning_content"]) == ([signed], "Hm.")
    assert turn.reply == "It drove at 70 km/h."


def test_a_server_that_refuses_its_own_reasoning_field_does_not_get_it_again():
    def reply(request):
        if any("reasoning_content" in turn for turn in request["messages"]):
            return Refusal(400, "property 'reasoning_content' is unsupported")
        return sound(request) | {"reasoning_content": "Hm."}

    assert answered(reply)[0].decided_by == "model"


def test_a_box_in_a_reply_that_was_cut_off_is_no_answer():
    cut = {"content": "Perhaps \\boxed{C7}, but first", "finish_reason": "length"}
    result, requests = answered(after(None, cut))
    assert "cut off" in requests[-1]["messages"][-1]["content"]
    assert (result.label, result.first_label, result.decided_by) == ("Z", None, "reflection")


@pytest.mark.parametrize(("mode", "label"), [("agent", "Z"), ("plain", None)])
def test_a_model_that_spends_its_tokens_on_thinking_gets_a_note(mode, label):
    cut = {"content": None, "reasoning_content": "\\boxed{Z}?", "finish_reason": "length"}
    result, _ = answered(lambda _: cut, mode)
    assert (result.label, result.first_label) == (label, None)
    assert "cut off" in result.notes[-1]


@pytest.mark.parametrize("arguments", ['{"pci": 30', ""])
def test_a_call_that_was_cut_off_is_not_run(arguments):
    cut = {"tool_calls": [call("serving_distance", arguments)], "finish_reason": "length"}
    result, requests = answered(after(cut))
    assert "could not be read" in requests[1]["messages"][-1]["content"]
    assert "tool_calls" not in requests[1]["messages"][2]
    assert result.decided_by == "model"


FAR = '{"name": "serving_distance", "arguments": {"pci": 100}}'
SPEED = '{"name": "speed_check", "parameters": {}}'


@pytest.mark.parametrize(
    "printed",
    [
        f"<tool_call>\n{FAR}\n</tool_call>\n<tool_call>{SPEED}</tool_call>",
        f"<think>Both.<tool_call>{FAR}</tool_call><tool_call>{SPEED}</tool_call></think>",
        f"<think>I will send {FAR}.</think>{FAR}\n{SPEED}",
        {"content": "", "reasoning_content": f"<tool_call>{FAR}</tool_call><tool_call>{SPEED}"},
        f"I will check both.\n```json\n[{FAR}, {SPEED}]\n```",
        f"<|python_tag|>{FAR}; {SPEED}",
        f'{{"type": "function", "function": {FAR}}}\n{{"type": "function", {SPEED[1:]}',
        f"[TOOL_CALLS] [{FAR}, {SPEED}]",
        '[TOOL_CALLS]serving_distance[ARGS]{"pci": 100}[TOOL_CALLS]speed_check[ARGS]{}',
        '<function=serving_distance>{"pci": 100}</function><function=speed_check>{}</function>',
        "<tool_call>\n<function=serving_distance>\n<parameter=pci>\n100\n</parameter>\n</function>"
        "\n</tool_call>\n<tool_call>\n<function=speed_check>\n</function>\n</tool_call>",
        "[serving_distance(pci=100), speed_check()]",
    ],
)
def test_calls_that_are_printed_as_text_are_run(printed):
    result, requests = answered(after(printed))
    made = [each["function"] for each in requests[1]["messages"][2]["tool_calls"]]
    assert [each["name"] for each in made] == ["serving_distance", "speed_check"]
    assert int(json.loads(made[0]["arguments"])["pci"]) == 100
    assert (result.decided_by, len(requests)) == ("model", 2)


def test_a_conclusion_that_quotes_a_call_is_still_the_conclusion():
    result, requests = answered(after(None, f"{SPEED} crossed its limit. \\boxed{{C7}}"))
    assert (result.decided_by, len(requests)) == ("model", 2)


def test_a_model_that_ignores_its_tools_does_not_decide():
    assert answered(lambda _: "\\boxed{C7}")[0].decided_by == "rules"
