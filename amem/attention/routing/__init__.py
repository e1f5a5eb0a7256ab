"""Deciding what deserves the user's attention."""
