"""The HTTP front end, and the files of the console."""
