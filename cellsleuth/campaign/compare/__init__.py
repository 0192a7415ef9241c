"""Two sets of drives, before and after a change."""
