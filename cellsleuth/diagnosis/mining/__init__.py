"""A network's own causes: what is measured of a drop, and the search for what sets some apart."""
