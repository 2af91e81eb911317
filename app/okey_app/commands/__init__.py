"""One module for each command of `okey`, named after it.

A module has a function `command`, whose docstring is the help, and a command line `EXAMPLE`.
It imports the toolkit inside that function, so that `okey --help` loads none of it.
"""
