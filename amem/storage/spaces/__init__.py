"""Which space a row belongs to, and which rows have left one."""
