"""Every input format."""
