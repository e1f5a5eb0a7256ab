"""What is remembered: notes, and the projects, files and transcripts that they belong to."""
