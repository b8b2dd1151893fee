"""Formats that people bring and that are not read here: what each is, and how to convert it."""

from __future__ import annotations

import re

BINARY = {
    rb"SQLite format 3\0": "an SQLite database. Write one table as CSV:"
    " sqlite3 -header -csv FILE 'select * from TABLE' > rows.csv",
    rb"PK\x03\x04": "an Excel workbook (xlsx) or another zip archive. Save the sheet as CSV UTF-8,"
    " or unzip the archive",
    rb"\xd0\xcf\x11\xe0": "an Excel workbook (xls). Save the sheet as CSV UTF-8",
    rb"PAR1\x15": "Parquet. Write it as CSV: pandas.read_parquet(FILE).to_csv('rows.csv')",
    rb"\x93NUMPY": "a NumPy array. Write it as text: numpy.savetxt('rows.txt', numpy.load(FILE))",
    rb"BZh\d1AY&SY": "compressed with bzip2. Unpack it: bzip2 -dc FILE > rows.txt",
    rb"\xfd7zXZ\0": "compressed with xz. Unpack it: xz -dc FILE > rows.txt",
}
SIGNATURE_BYTES = 16
ARFF = (
    "this is ARFF, which is not read. Save it as CSV in Weka, or keep its rows alone:"
    " grep -v '^[[:space:]]*[@%]' FILE > rows.csv and then pass --no-header"
)
FASTTEXT = (
    "this is fastText's format, which is not read. With one label a line, make it a table:"
    """ awk '{label = substr($1, 10); $1 = ""; print label "\\t" $0}' FILE > rows.tsv"""
    " and then pass --no-header --label 1 --text 2"
)


def foreign_bytes(start: bytes) -> str | None:
    """What to say of a file that begins so, if anything."""
    found = next((text for signature, text in BINARY.items() if re.match(signature, start)), None)
    return found and f"this format is not read: it is {found}"


def foreign_text(head: list[str]) -> str | None:
    lines = [line.strip() for line in head if line.strip() and not line.lstrip().startswith("%")]
    if lines and re.match(r"@relation\s", lines[0], re.IGNORECASE):
        return ARFF
    labelled = [line for line in lines if re.match(r"__label__[^\s,;]+\s", line)]
    return FASTTEXT if 2 * len(labelled) > len(lines) else None
