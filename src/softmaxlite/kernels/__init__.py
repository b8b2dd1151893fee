"""The loops over the data. lists.py defines the interface; choose.py picks an implementation."""
