"""Reaching the person: channels, and the outbox in front of them."""
