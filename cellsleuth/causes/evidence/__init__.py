"""Measurements of a drop that several causes use."""
