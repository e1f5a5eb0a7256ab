"""Running approved tasks through the program that the user configured."""
