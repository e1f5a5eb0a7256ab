"""Learning from agents' sessions: what failed and what fixed it, what the user said, and where work stopped."""
