"""Notes and preferences: their rows, their fold and their rules."""
