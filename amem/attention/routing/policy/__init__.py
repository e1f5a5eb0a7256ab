"""What the person has said about interruptions: rules, quiet hours and thresholds."""
