"""Writes a trained adapter in the forms that model servers load."""
