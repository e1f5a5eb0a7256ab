"""Focus profiles, and which one is active. Briefs and routing read them, and amem.attention.focus changes them."""

# The profile that is active while no other is.
EVERYDAY = "everyday"
