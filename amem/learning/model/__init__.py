"""Learning with a model: one call for each finished session, if the user has set `learn.model`."""
