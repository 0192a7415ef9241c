"""Makes chat traces from templates of engineers' questions."""
