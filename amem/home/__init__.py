"""Paths, settings, floors, and the identity of this machine and of a checkout."""
