"""Each module has `tell(a, shell, tmp_path)`, which runs its commands and writes its rows for test_contracts.py."""
