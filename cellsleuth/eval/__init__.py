"""Runs modes over a dataset of questions, and scores them."""
