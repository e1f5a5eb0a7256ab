"""Focus profiles, and which one is active. Briefs and routing read this; amem.attention.focus changes it."""
