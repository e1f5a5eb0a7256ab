"""The judges that score an event: the built-in heuristic, or a model behind an endpoint."""
