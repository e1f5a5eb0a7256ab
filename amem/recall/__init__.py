"""What agents are told: briefs, reminders and search results."""
