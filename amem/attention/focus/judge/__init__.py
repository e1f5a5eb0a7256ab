"""The judges that give a verdict on a window. The `judge.*` settings choose one, as they do for routing."""
