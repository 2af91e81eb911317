"""What the next draws could do for a rack, and what the discards tell of other racks."""
