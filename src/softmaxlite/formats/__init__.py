"""Files to rows: delimited tables, LIBSVM, IDX and the contest format. See docs/formats.md."""

from .contest import read_contest
from .dataset import Dataset, read
from .idx import read_idx
from .streams import stream

__all__ = ["Dataset", "read", "read_contest", "read_idx", "stream"]
