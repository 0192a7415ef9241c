"""The logs and tables that a client uploads, or names under --root."""
