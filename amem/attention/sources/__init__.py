"""Feeds, GitHub notifications and calendars, polled."""
