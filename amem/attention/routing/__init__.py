"""Deciding what deserves the person's attention."""
