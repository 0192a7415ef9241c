"""A conversation about one scenario: its graph, its store and its terminal."""
