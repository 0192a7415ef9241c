"""Tests cellsleuth's plans by driving again in ns-3.

It needs g++ and Debian's libns3-dev and libgsl-dev. It imports nothing from cellsleuth, and
reaches it only through the command line.
"""
