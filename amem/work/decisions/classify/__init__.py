"""Which classes a question belongs to, read from its words and paths."""
