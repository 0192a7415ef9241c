"""Which of a log's time is lost: its target, its pauses, its radio conditions, its assessment."""
