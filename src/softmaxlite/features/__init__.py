"""Raw cells in, terms out.

    options        `Features`: what the caller says about the columns
    cells, dates   one cell, as people write it
    text           tokens, and TF-IDF
    columns        each kind of column: how it parses cells, what it learns, and its terms
    encoder        all the columns of a model, and their interactions
    infer          which kind each column of a table is

An exported predictor is cut from this source. So all that parses and transforms one record uses
only what MicroPython has, or what export/runtime.py provides.
"""
