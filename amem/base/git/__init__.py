"""Running git, and reading a checkout without it."""
