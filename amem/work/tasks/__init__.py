"""Sharing work among agents: tasks, which sync, and leases on them, which stay on this machine."""
