"""Agents' work: tasks, the questions that they ask, and the review of what they propose."""
