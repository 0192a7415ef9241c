"""The catalogue of causes, their causal graph, and the constraint chain that decides."""
