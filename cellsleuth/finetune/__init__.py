"""Traces from simulated drives, reflection on a student's mistakes, and LoRA training."""
