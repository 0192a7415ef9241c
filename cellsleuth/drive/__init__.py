"""A drive log, its cells and its drops, and the readers that produce them."""
