"""Holds what a conversing model says of causes to the evidence that its tools returned."""
