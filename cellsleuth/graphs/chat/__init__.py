"""A conversation about one scenario: its graph and its store."""
