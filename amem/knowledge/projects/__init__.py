"""Which project a checkout belongs to, and the links between project keys."""
