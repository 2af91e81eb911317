"""All that turns a view of an Okey table into a move."""
