"""Exporting and importing questions, tasks and handoffs."""
