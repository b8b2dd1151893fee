"""The caller's data comes in here, in any shape, and leaves checked and typed. No mathematics.

inputs    `as_input`, the one way in
table     raw cells by column; `frames` takes them from other libraries
rows      the rows of numbers that a model sees: dense, sparse, or encoded from a table
terms     those rows as one column for each term
samples   rows with their `labels` and weights: all that a backend sees
layout    how a training file was written
"""
