"""Antennas, links, and the changes that an engineer can make to a cell."""
