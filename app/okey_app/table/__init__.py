"""The table in a browser: a small local server, and the page in `static/` that it drives."""
