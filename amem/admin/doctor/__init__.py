"""`amem doctor`: each check yields what it finds, with a remedy and, where it is safe, a fix."""
