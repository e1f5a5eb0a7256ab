"""The user's routing policy: routing rules, quiet hours and thresholds."""
