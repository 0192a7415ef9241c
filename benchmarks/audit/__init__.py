"""Faults put into sound networks, and whether `cellsleuth audit` finds them."""
