"""The compiled rules and solvers of Classic Okey."""
