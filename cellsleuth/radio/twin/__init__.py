"""A twin of the network along a drive, anchored on its log, which predicts what a change does."""
