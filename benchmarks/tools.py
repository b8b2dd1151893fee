"""The section on the readers."""

import random
import struct
import tempfile
from pathlib import Path

from measure import fastest, heading, row


def readers():
    heading("Readers: 20,000 rows, then 200,000", "Format", "Seconds", "Growth", "MB", "Growth")
    draw = random.Random(0)
    rows = [[draw.randrange(256) for _ in range(30)] for _ in range(200_000)]
    lines = {
        "contest": lambda x: " ".join(f"{v / 7:.3f}" for v in x) + f" c{x[0] % 3}\n",
        "table": lambda x: ",".join(f"{v / 7:.3f}" for v in x) + f',"k, {x[1] % 9}",c{x[0] % 3}\n',
        "libsvm": lambda x: f"{x[0] % 3}" + "".join(f" {j}:{v}" for j, v in enumerate(x)) + "\n",
    }

    def reading(form, n, folder):
        file, labels, options = Path(folder, f"data{n}"), Path(folder, f"labels{n}"), {}
        if form == "idx":
            file.write_bytes(
                struct.pack(">3I", 0x802, n, 300) + b"".join(bytes(x * 10) for x in rows[:n])
            )
            labels.write_bytes(struct.pack(">2I", 0x801, n) + bytes(x[0] % 3 for x in rows[:n]))
            options["labels"] = str(labels)
        else:
            file.write_text("".join(map(lines[form], rows[:n])))
        return "reader", str(file), options

    for form in [*lines, "idx"]:
        with tempfile.TemporaryDirectory() as folder:
            jobs = [reading(form, n, folder) for n in (20_000, 200_000)]
            small, large = fastest(2, *jobs, by="read")
        growth = [large[key] / small[key] for key in ("read", "grown")]
        row(form, large["read"], growth[0], large["grown"], growth[1])


SECTIONS = [readers]
