"""Building the brief that an agent gets at the start of a session."""
