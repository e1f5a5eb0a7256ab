"""Connecting agent hosts: amem's entries in their settings, and taking them out again."""
