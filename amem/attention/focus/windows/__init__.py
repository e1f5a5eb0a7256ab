"""Finding the front window, and feeding it to the monitor."""
