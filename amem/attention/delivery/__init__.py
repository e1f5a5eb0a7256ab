"""Delivering messages to the user: the channels, and the outbox that queues messages for them."""
