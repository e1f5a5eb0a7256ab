"""What may interrupt the person, and how it reaches them."""
