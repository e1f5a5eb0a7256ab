"""What scores an event: the built-in heuristic, or a model behind an endpoint."""
