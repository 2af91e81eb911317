"""A hand, a view and a match as Python objects, and what the solvers say of a rack."""
