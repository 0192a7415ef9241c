"""Causes that spoil a signal which is strong enough."""
