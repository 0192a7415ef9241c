import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cellsleuth.agent.printed_calls import printed_calls

NAMES = st.from_regex(r"[a-z_]{1,12}", fullmatch=True)
CALLS = st.lists(st.tuples(NAMES, st.dictionaries(NAMES, st.integers() | st.text())), min_size=1)
FORMS = "<tool_call>\n{}\n</tool_call>", "```json\n{}\n```", "{}"


@settings(derandomize=True, max_examples=50)
@given(CALLS, st.sampled_from(FORMS))
def test_printed_calls_are_read_back(calls, form):
    texts = (form.format(json.dumps({"name": name, "arguments": given})) for name, given in calls)
    assert printed_calls("First this.\n" + "\n".join(texts)) == ("First this.", calls)


@pytest.mark.parametrize("text", ["Overshooting(C2)", 'The data is {"pci": 3}.', "\\boxed{C2}", ""])
def test_other_text_holds_no_call(text):
    assert printed_calls(text) == (text, [])


@pytest.mark.parametrize("part", ['{"name":', "<tool_call> ", "<function=a>", "a() ", " ", "["])
def test_a_model_that_repeats_itself_is_read_quickly(part):
    start = time.process_time()
    printed_calls(part * 20_000 + "x<tool_call>")
    assert time.process_time() - start < 2
