"""Search by meaning: the extra `semantic`. Imported only where the setting recall.semantic is on."""
