"""The loops over the data. kernel.py says what they do; choose.py picks one for dense rows."""
