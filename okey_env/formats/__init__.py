"""Records, views and rule files as text, the checks of a view, and reading and writing files."""
