"""git's history as a local cache: commit messages to search, and warnings about files. It is never rows."""
