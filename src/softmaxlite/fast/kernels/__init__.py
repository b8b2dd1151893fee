"""The loops over the data. kernel.py says what they do, and the others how."""
