"""A module for each subcommand, exporting `command`.

`harness --help` imports them all, so each imports the rest of the program inside its function.
"""
