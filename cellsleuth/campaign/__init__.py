"""Many drives as one campaign, and one campaign against another."""
