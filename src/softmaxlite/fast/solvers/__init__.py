"""Newton's method for large problems, and a head start for wide, sparse ones."""
