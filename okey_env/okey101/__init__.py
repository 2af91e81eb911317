"""The compiled rules and solvers of Okey 101."""
