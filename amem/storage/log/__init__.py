"""Rows on disk: the only data that is not a cache."""
