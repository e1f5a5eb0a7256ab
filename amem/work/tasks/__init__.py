"""Work for agents side by side: tasks, which sync, and leases on them, which do not."""
