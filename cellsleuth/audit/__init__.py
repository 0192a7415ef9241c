"""Checks a cell table and its configuration, alone and against drives."""
