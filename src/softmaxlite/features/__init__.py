"""The caller's data comes in here, in any shape, and leaves checked and typed. No mathematics."""
