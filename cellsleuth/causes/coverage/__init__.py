"""Causes that leave the phone with too weak a signal."""
