"""Results as text for a terminal, as CSV and as HTML pages."""
