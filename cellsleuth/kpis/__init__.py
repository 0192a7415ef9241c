"""Key performance indicators of one drive or many, and the targets that they pass or fail."""
