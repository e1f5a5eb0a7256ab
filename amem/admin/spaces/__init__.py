"""Adding, changing and removing spaces, and moving rows between them."""
