"""The compiled table and all that both games share. Nothing here is public."""
