"""The journal, resuming and workers that long runs share."""
