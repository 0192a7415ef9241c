"""Seeded drives with known faults, for examples, tests and training."""
