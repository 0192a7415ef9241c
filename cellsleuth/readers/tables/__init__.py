"""Files as tables of known columns."""
