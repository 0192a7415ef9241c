"""What a model, a chat or a client can call."""
