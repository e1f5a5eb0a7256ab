"""Settings, floors, status and repair."""
