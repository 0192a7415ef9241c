"""The chain's order and limits: stored, stated in an intent, or learned."""
