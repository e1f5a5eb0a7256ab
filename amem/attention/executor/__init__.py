"""Running approved tasks through the program that the person configured."""
