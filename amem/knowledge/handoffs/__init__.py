"""Where work stands on each branch: the rows, low enough for briefs and purges to read."""
