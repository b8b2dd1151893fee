"""Raw records: from the caller's cells to the terms of data/.

    options        `Features`: what the caller says about the columns
    gather         the caller's rows, as a table; `frames` takes one from another library
    table          raw cells by column, and where each came from
    cells, dates   one cell, as people write it; `labels` matches one to a class
    text           tokens, and TF-IDF
    infer          which kind each column of a table is; `diagnostics` warns of unlikely ones
    columns        each kind of column: how it parses cells, what it learns, and its terms
    encoder        all the columns of a model, and their interactions
    rows           a table with its encoder, as rows that a backend can take

An exported predictor is cut from this source. So all that parses and transforms one record uses
only what MicroPython has, or what export/runtime.py provides.
"""
