"""What drives show to be wrong with the tables, or with the masts."""
