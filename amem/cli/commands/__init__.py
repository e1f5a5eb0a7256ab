"""The commands. `amem.cli.sections` lists them."""
