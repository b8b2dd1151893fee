"""Sections on what stands round the fit: choosing C, and the readers."""

import random
import struct
import tempfile
from pathlib import Path

from measure import fastest, heading, job, row

# The search's constants were tuned on the first list, and the second was kept to check them.
# Khan is left out: its classes are separable, so the best loss is near 0 and ratios mean nothing.
TUNED = "wdbc,spambase,optdigits,pendigits,dna,a9a,letter,SMS,Reuters-8,Banking77,USPS".split(",")
CHECKED = "heart", "vehicle", "banana", "occupancy", "shuttle", "embeddings, 770 x 384 x 77"


def automatic():
    titles = "Rows,C,Loss,Loss at C = 1,Default fits,Seconds,Their loss,Their seconds".split(",")
    heading('`C="auto"`; losses are over that of the best C', "Set", *titles)
    for mean_name, names in (
        ("mean", [*TUNED, "embeddings, 10,003 x 384 x 77"]),
        ("mean, not tuned on", CHECKED),
    ):
        ratios = []
        for name in names:
            x, peer = job("automatic", name), job("peer_automatic", name)
            ratios.append([loss / x["best"] for loss in (x["loss"], x["at_1"], peer["loss"])])
            ours, default, theirs = (f"{ratio:.3f}" for ratio in ratios[-1])
            times = x["fit"] / x["default"], x["fit"]
            row(name, f"{x['n']:,}", f"{x['C']:g}", ours, default, *times, theirs, peer["fit"])
        ours, default, theirs = (f"{sum(column) / len(column):.3f}" for column in zip(*ratios))
        row(mean_name, "", "", ours, default, "", "", theirs, "")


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


SECTIONS = [automatic, readers]
