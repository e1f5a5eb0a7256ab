"""Focus: switching profiles, and the monitor that notices drift."""
