"""Noticing, without a model, that two texts contradict each other."""
