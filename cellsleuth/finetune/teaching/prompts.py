"""What an LLM teacher is told. None of it holds the answer."""

_ROLE = "You are a radio engineer who finds why throughput fell in a 5G drive test. "

STRATEGIES = {
    "elimination": _ROLE + "First say where throughput is low and which cells serve. Then take "
    "the possible causes one by one, and rule out each that the data does not support, with the "
    "figure that rules it out. Box the one that is left.",
    "contradiction": _ROLE + "First say where throughput is low and which cells serve. Then "
    "assume one possible cause, say what the data would have to show, and look. If the data "
    "contradicts it, assume the next. Box the one that meets no contradiction.",
}

WRONG = "Your answer is wrong."
NAME_THE_STEP = "In one or two sentences, name the step of your reasoning that failed."
TRY_AGAIN = "With that in mind, work through the case again, and end with \\boxed{}."
CONDENSE = (
    "Write your last reasoning again, briefly and as if for the first time, under three "
    'headings: "Data analysis", "Root cause analysis" and "Identification". Use only figures '
    "that you were given, and end with your conclusion in \\boxed{}."
)
