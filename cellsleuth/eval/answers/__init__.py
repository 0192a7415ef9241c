"""Answers each question in each mode and with each model, and stores the answers."""
