"""An estimate of the luck in a hand, with a mean of exactly zero."""
