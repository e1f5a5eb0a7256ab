"""What may be stored, and how stored text is shown without acting on anything."""
