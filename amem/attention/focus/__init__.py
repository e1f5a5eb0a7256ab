"""Focus: switching profiles, and the monitor that notices when the user is distracted."""
