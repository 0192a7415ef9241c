"""Chat models, embedded or on a server, the prompts, and the shipped adapter."""
