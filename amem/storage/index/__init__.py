"""The projection of the log into SQLite."""
