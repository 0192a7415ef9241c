"""Scores the stored answers, and writes the result files."""
