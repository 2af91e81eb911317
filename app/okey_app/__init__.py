"""The command line, the move server and the browser table."""
