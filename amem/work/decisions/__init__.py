"""Checkpoints: what agents asked and decided, the policy that lets them, and the person's say over it."""
