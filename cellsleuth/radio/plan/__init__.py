"""What to change: a cell's peers propose, and the twin chooses."""
