"""What the user and their agents said, captured from transcripts. It never leaves this machine."""
