"""Notes from what a checkout declares. Files are only read: nothing in them is run."""
