"""Agents' work: tasks, the questions that agents ask, and the review of the notes that they propose."""
