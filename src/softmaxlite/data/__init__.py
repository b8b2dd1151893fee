"""The caller's data comes in here, in any shape, and leaves checked and typed. No mathematics.

inputs    `as_input`, the one way in; and `Samples`, which is all that a backend sees
arrays    other libraries' arrays, in and out
rows      the rows of numbers that a model sees, and their columns
terms     the columns of rows that are mappings
records   raw records, which become rows through an encoder
table     raw cells by column; `frames` takes them from other libraries
labels    a file's labels, matched to a model's classes
folds     the rows that train and the rows that are held out
layout    how a training file was written
"""
