"""The encoder: one raw record in, one plain mapping of terms out.

    numbers, dates    one cell, as people write it
    tokens            where a text splits
    fields            one column: how its cells are read, and the terms that they give
    shapes            curves, and products of two columns
    whole             a whole record
    forgiving         a record that may lack columns, for a model from a file

An exported predictor carries these very functions and classes. So they use nothing from outside
this folder but `InputError`, `warn`, `log`, `words` and `tokens`, and only what MicroPython has.
"""
