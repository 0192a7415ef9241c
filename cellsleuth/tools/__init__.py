"""Deterministic measurements. Each compares one figure with its limit and gives no verdict."""
