"""LoRA training on traces."""
