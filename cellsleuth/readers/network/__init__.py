"""The tables that go with a log: cells, their settings, and signalling."""
