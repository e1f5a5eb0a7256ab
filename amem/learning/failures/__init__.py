"""Learning from commands that failed in two sessions, and from what overcame them."""
