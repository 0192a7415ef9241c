"""The LangGraph state machines, and the results that every mode returns."""
