"""Timings and accuracy figures. `make bench` runs them."""
