"""Exchanging rows with a git remote."""
