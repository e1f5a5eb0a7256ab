"""Keeping secrets out of what is stored, and making stored text safe to display."""
