"""What may interrupt the user, and how it reaches them."""
