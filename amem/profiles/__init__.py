"""Focus profiles, and which one is active. Briefs and routing read this; amem.focus changes it."""
