"""Causes that keep the phone on the wrong cell, or interrupt it as it moves."""
