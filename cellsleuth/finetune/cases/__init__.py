"""The drops that traces are made from, each with its true cause."""
