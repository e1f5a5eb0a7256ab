"""The process behind `amem serve`: its web server, and the work that runs beside it."""
