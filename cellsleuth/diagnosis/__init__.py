"""The chain, the verdict and its confidence."""
