"""Newton's method for large problems, and two head starts for wide ones."""
