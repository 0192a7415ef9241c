"""What the tables alone show to be wrong."""
