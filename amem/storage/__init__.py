"""The log, its SQLite index, and the Store through which every read and write passes."""
