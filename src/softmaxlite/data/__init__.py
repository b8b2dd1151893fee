"""The input of the numeric core: rows of numbers, labels, weights and folds. It knows no raw cell.

samples   `Samples`, which is all that a backend sees; and the weights of rows and classes
rows      the rows that a model sees, and their columns
terms     the columns of rows that are mappings
labels    labels, and the one order of their classes
folds     the rows that train and the rows that are held out
arrays    other libraries' arrays, in and out
"""
