"""What gives a verdict on a window: the same judge that the settings name for routing."""
