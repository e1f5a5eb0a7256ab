"""Finding the notes that match a search query."""
