"""Playing Okey agents against each other, and measuring them."""
