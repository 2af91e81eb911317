"""What a value net sees: one row of numbers for each position that a seat's move could leave."""
