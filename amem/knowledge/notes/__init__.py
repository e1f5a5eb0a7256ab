"""Notes and preferences: their rows in the log, the statuses computed from those rows, and the actions on them."""
