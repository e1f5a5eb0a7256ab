"""Polling feeds, GitHub notifications and calendars."""
