"""One file for each cause: its check, limits, wording, causal path and fix."""
