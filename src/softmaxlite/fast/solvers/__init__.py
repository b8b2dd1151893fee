"""L-BFGS for large problems, and what gives it a head start."""
